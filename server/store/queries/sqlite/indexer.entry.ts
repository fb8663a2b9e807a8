import { serveWorker } from '../lazy-worker.ts';
import { openIndexer } from './indexer.ts';

serveWorker(openIndexer);
