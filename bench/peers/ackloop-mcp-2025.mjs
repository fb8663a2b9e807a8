// Ackloop through MCP, revision 2025-11-25.
import { mcpFace, startAckloop } from '../lib/ackloop.mjs';

export { packages, prepare } from '../lib/ackloop.mjs';
export const start = (dataDir) => startAckloop(dataDir, { face: mcpFace('2025-11-25') });
