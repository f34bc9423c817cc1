// Builds dist/: the compiled source, the command and the workflow bundle. Plain JavaScript, so that
// it starts at once, since tests and `npm start` call it every time.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { filesIn, replaceDist } from './replace-dist.mjs';

const root = join(dirname(fileURLToPath(import.meta.url)), '..');
const dist = join(root, 'dist');
const stamp = join(dist, '.built-from');
const bundle = join(dist, 'workflow-bundle.js');
const require = createRequire(import.meta.url);

function fingerprint() {
  const { include } = JSON.parse(fs.readFileSync(join(root, 'tsconfig.json'), 'utf8'));
  const inputs = [
    ...[...include, 'scripts']
      .flatMap((folder) => filesIn(join(root, folder)))
      .filter((file) => !file.endsWith('.pyc')),
    ...['tsconfig.json', 'package.json'].map((name) => join(root, name)),
    // A worker refuses a bundle that another version of the SDK made.
    require.resolve('@temporalio/worker/package.json'),
    // Packages go into both bundles.
    ...[join(root, 'package-lock.json')].filter((path) => fs.existsSync(path)),
  ];
  const hash = createHash('sha256');
  for (const file of inputs) hash.update(`${relative(root, file)}\0`).update(fs.readFileSync(file));
  return hash.digest('hex');
}

function compile(into) {
  const tsc = join(dirname(require.resolve('typescript/package.json')), 'bin', 'tsc');
  const options = { cwd: root, stdio: ['ignore', 2, 2] };
  return spawnSync(process.execPath, [tsc, '--outDir', into], options).status === 0;
}

async function build(draft) {
  if (!compile(draft)) return false;
  await (await import('./bundle-command.mjs')).bundleCommand(root, join(draft, 'cli'));
  replaceDist(draft, dist, bundle);

  const { bundleWorkflows } = await import(pathToFileURL(join(dist, 'workers', 'bundle.js')).href);
  const code = await bundleWorkflows(join(dist, 'workflows', 'index.js'));
  fs.writeFileSync(join(draft, 'bundle'), code);
  fs.renameSync(join(draft, 'bundle'), bundle);
  return true;
}

const sources = fingerprint();
const built = fs.existsSync(stamp) && fs.existsSync(bundle) && fs.readFileSync(stamp, 'utf8');
if (built !== sources) {
  const draft = fs.mkdtempSync(join(root, '.dist-'));
  try {
    if (await build(draft)) fs.writeFileSync(stamp, sources);
    else process.exitCode = 1;
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
}
