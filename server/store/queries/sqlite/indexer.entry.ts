import { openIndexer } from './indexer.ts';
import { serveWorker } from './lazy-worker.ts';

serveWorker(openIndexer);
