import { join } from 'node:path';
import { CLONE_FOLDER } from '../../rules/names.js';
import { shellWord } from '../../rules/text.js';
import type { ImproveView } from '../../schemas/view.js';

export function short(sha: string): string {
  return sha.slice(0, 12);
}

function line(...words: string[]): string {
  return words.map(shellWord).join(' ');
}

export function takeOne(commit: string): string {
  return line('git', 'cherry-pick', short(commit));
}

export function showOne(commit: string): string {
  return line('git', 'show', short(commit));
}

/** What to type, in order, to look at the run's work and to take it. */
export function commandsFor(view: ImproveView): [purpose: string, command: string][] {
  const { config, private_reason } = view;
  const tip = private_reason ? short(view.head) : view.branch;
  const fetch = line('git', 'fetch', join(config.state_dir, CLONE_FOLDER), 'integration');
  const enter = line('cd', config.target_repo);

  return [
    private_reason ? ['Fetch', `${enter} && ${fetch}`] : ['Go to the repo', enter],
    ['Review', line('git', 'log', '-p', '--reverse', `${short(view.base)}..${tip}`)],
    ['Take all', line('git', 'merge', tip)],
  ];
}
