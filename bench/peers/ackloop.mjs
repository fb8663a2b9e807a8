// Ackloop through POST /api/call.
export { packages, prepare, startAckloop as start } from '../lib/ackloop.mjs';
