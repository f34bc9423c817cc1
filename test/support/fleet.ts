import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { cih, startCih } from './cih.js';
import { exactProblem } from './problem.js';
import { scratch, writeFiles } from './scratch.js';

/** A problem and a fleet. A coder is a list of sources, a shell script, or its own settings. */
export function fleet(
  coders: Record<string, string[] | string | object>,
  settings = {},
  problem = {},
) {
  const folder = scratch();
  const at = (name: string) => join(folder, name);
  const entries = Object.entries(coders).map(([id, coder]) => {
    const scripted = Array.isArray(coder);
    if (!scripted && typeof coder !== 'string') return { id, ...coder };
    writeFiles(folder, { [id]: scripted ? JSON.stringify(coder) : `HERE=${folder}\n${coder}` });
    return scripted
      ? { id, model: 'none', adapter: 'scripted', script: id }
      : { id, model: 'own', adapter: 'cli_subprocess', command: `sh ${at(id)} {prompt_file}` };
  });
  writeFiles(folder, {
    ...exactProblem(at('evaluated'), problem),
    'fleet.yaml': stringify({ run_name: 'test', problem: 'problem', coders: entries, ...settings }),
  });

  const stateDir = at('state');
  const where = ['--state-dir', stateDir, '--json'];
  // The evaluator and the coders keep their logs outside their workspaces.
  const env = { CIH_SANDBOX: 'off' };
  const read = (name: string) => (existsSync(at(name)) ? readFileSync(at(name), 'utf8') : '');
  const lines = (name: string) => read(name).split('\n').filter(Boolean);

  return {
    ...{ folder, at, stateDir, read, lines },
    start: (...args: string[]) =>
      startCih(['optimize', at('fleet.yaml'), ...where, ...args], { env }),
    command: (...args: string[]) => cih([...args, ...where], { env }),
    events: (type: string) =>
      lines('state/events.jsonl')
        .map((line) => JSON.parse(line))
        .filter((event) => event.type === type),
  };
}
