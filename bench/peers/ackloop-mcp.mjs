// Ackloop through MCP, revision 2026-07-28.
import { mcpFace, startAckloop } from '../lib/ackloop.mjs';

export { packages, prepare } from '../lib/ackloop.mjs';
export const start = (dataDir) => startAckloop(dataDir, { face: mcpFace('2026-07-28') });
