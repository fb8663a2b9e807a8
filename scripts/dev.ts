// The ordinary server, with Next's development server in place of the built dashboard.
import next from 'next';
import { serve } from '../server/cli/serve.ts';

process.env.NEXT_TELEMETRY_DISABLED = '1';
const app = next({ dev: true });
await app.prepare();
await serve({}, { dashboard: app.getRequestHandler() });
