// Applies a change, and stops before each call that alters the checkout or the journal. Given a
// number, it kills itself at that call. Given a folder, it copies there what each kill would leave.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const [input, order] = process.argv.slice(2).map((word) => JSON.parse(word));
const { target, stateDir } = input.project;
let calls = 0;

function beforeCall(call) {
  if (call === order) process.kill(process.pid, 'SIGKILL');
  if (typeof order !== 'string') return;
  const copy = `${order}/${call}`;
  fs.mkdirSync(copy);
  execFileSync('cp', ['-pR', target.root, `${stateDir}/applying`, copy]);
}

function watch(owner, name) {
  const original = owner[name];
  owner[name] = (...args) => {
    const path = String(name.startsWith('rename') ? args[1] : args[0]);
    const counts = path.startsWith(target.root) || /applying.*json$/.test(path);
    if (counts) beforeCall(++calls);
    return original(...args);
  };
}
for (const name of ['renameSync', 'unlinkSync', 'rmdirSync', 'mkdirSync']) watch(fs, name);
watch(fs.promises, 'rename');
syncBuiltinESMExports();

const { applyChange } = await import('../../../dist/activities/ticket/apply.js');
await applyChange(input, { signal: new AbortController().signal, registry: '' });
