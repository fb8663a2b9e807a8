import { execaSync } from 'execa';

execaSync({ stdio: 'inherit', preferLocal: true })`prisma generate`;
