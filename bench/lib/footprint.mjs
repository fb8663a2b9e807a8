// Memory and disk footprint, in MB (10^6 bytes).
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const sum = (values) => values.reduce((a, b) => a + b, 0);
const manifest = (dir) => JSON.parse(fs.readFileSync(path.join(dir, 'package.json')));

/** Totals for `pids` and their descendants. RSS counts shared pages in every process; PSS (Linux) once. */
export function memory(pids) {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  const tree = new Set(pids);
  for (const parent of tree) for (const [pid, ppid] of rows) if (ppid === parent) tree.add(pid);
  const pss = (pid) => {
    try {
      return Number(/^Pss:\s+(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1]);
    } catch {
      return NaN;
    }
  };
  return {
    processes: tree.size,
    rssMB: (sum(rows.filter(([pid]) => tree.has(pid)).map((row) => row[2])) * 1024) / 1e6,
    pssMB: (sum([...tree].map(pss)) * 1024) / 1e6,
  };
}

function locate(name, from) {
  for (let dir = from; dir !== path.dirname(dir); dir = path.dirname(dir)) {
    const candidate = path.join(dir, 'node_modules', name);
    if (fs.existsSync(candidate)) return candidate;
  }
}

export const packageVersions = (names) =>
  Object.fromEntries(names.map((name) => [name, manifest(locate(name, root)).version]));

/** Size of npm `packages` with everything they require, plus other `paths`. Node itself is left out. */
export function installedMB(packages, paths) {
  const dirs = new Set(packages.map((name) => locate(name, root)));
  for (const dir of dirs) {
    const { dependencies, optionalDependencies, peerDependencies = {}, peerDependenciesMeta } = manifest(dir);
    const peers = Object.keys(peerDependencies).filter((name) => !peerDependenciesMeta?.[name]?.optional);
    for (const name of [...Object.keys({ ...dependencies, ...optionalDependencies }), ...peers]) {
      const found = locate(name, dir);
      if (found) dirs.add(found);
    }
  }
  const sizes = new Map(); // by inode, so nothing is counted twice
  const visit = (file) => {
    const stat = fs.lstatSync(file);
    if (!stat.isDirectory()) sizes.set(`${stat.dev}:${stat.ino}`, stat.size);
    else for (const entry of fs.readdirSync(file)) visit(path.join(file, entry));
  };
  [...dirs, ...paths].forEach(visit);
  return sum([...sizes.values()]) / 1e6;
}
