import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../system/paths.js';
import { scratch } from './scratch.js';

/** The command of a cih whose workflow of this name has a new first step, with no `patched()`. */
export function badlyUpgraded(workflow: 'improve' | 'team') {
  const root = scratch();
  for (const name of ['package.json', 'dist'])
    cpSync(packageFile(name), join(root, name), { recursive: true });
  for (const name of ['node_modules', 'activities', 'prompts'])
    symlinkSync(packageFile(name), join(root, name));

  const bundle = join(root, 'dist', 'workflow-bundle.js');
  const start = new RegExp(`function ${workflow}\\(.*\\) \\{$`, 'm');
  writeFileSync(bundle, readFileSync(bundle, 'utf8').replace(start, '$& setTimeout(() => {}, 1);'));
  return join(root, 'dist', 'cli', 'main.js');
}
