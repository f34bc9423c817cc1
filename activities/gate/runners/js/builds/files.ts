import { launch } from '../../../launch.js';
import type { TestCheckout } from '../../runner.js';

/** A checkout's files as they are now, with paths from its top. */
export interface Files {
  /** With the mode and hash of each. */
  tracked: Map<string, string>;
  /** Tracked files that differ from the commit, as those with probes do. */
  modified: string[];
  /** A folder stands for all that it holds. */
  untracked: string[];
}

export async function filesIn(checkout: TestCheckout): Promise<Files> {
  const { stdout } = await launch(checkout, {
    argv: ['git', 'ls-files', '-z', '-t', '--stage', '--modified', '--others', '--directory'],
    cwd: checkout.root,
    timeoutSeconds: 600,
    tailBytes: 2 ** 28,
  });
  const files: Files = { tracked: new Map(), modified: [], untracked: [] };
  for (const entry of stdout.split('\0')) {
    const [, tag, version = '', path = ''] =
      /^(\S) (?:(\d+ \w+) \d\t)?(.*?)\/?$/s.exec(entry) ?? [];
    if (tag === 'H') files.tracked.set(path, version);
    else if (tag === 'C') files.modified.push(path);
    else if (tag === '?' && !/(^|\/)node_modules$/.test(path)) files.untracked.push(path);
  }
  return files;
}
