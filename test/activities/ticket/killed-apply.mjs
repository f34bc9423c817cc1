// Applies a change, and kills itself at the given call that alters the checkout or the journal.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const [input, fatal] = process.argv.slice(2).map((word) => JSON.parse(word));
let calls = 0;

function watch(owner, name) {
  const original = owner[name];
  owner[name] = (...args) => {
    const path = String(name.startsWith('rename') ? args[1] : args[0]);
    const counts = path.startsWith(input.project.target.root) || /applying.*json$/.test(path);
    if (counts && ++calls === fatal) process.kill(process.pid, 'SIGKILL');
    return original(...args);
  };
}
for (const name of ['renameSync', 'unlinkSync', 'rmdirSync', 'mkdirSync']) watch(fs, name);
watch(fs.promises, 'rename');
syncBuiltinESMExports();

const { applyChange } = await import('../../../dist/activities/ticket/apply.js');
await applyChange(input, { signal: new AbortController().signal, registry: '' });
