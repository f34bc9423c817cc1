import { dirname, join, resolve } from 'node:path';
import { readOrEmpty } from '../../system/files.js';

const TOKEN = /https?:\/\/[^\s/@]+@|^\s*(extraheader|token|password)\s*=|password=/im;
const INCLUDED = /^\s*path\s*=\s*"?([^"\r\n;#]+)/gim;
const STORE = /\bstore +--file[= ]+['"]?([^\s'"]+)/g;

function settingsOf(target: string): string {
  const linked = /^gitdir: (.*)/.exec(readOrEmpty(join(target, '.git')))?.[1];
  const gitDir = resolve(target, linked ?? '.git');
  return resolve(gitDir, readOrEmpty(join(gitDir, 'commondir')).trim(), 'config');
}

/**
 * The credential stores that git's settings name, and those of the settings that hold a token, as
 * a CI checkout's often do. The others are left readable.
 */
export function gitCredentialFiles(home: string, config: string, target?: string): string[] {
  const settings = new Set([join(home, '.gitconfig'), join(config, 'git', 'config')]);
  if (target) settings.add(settingsOf(target));

  const found: string[] = [];
  for (const file of settings) {
    const text = readOrEmpty(file);
    const named = (pattern: RegExp): string[] =>
      [...text.matchAll(pattern)].map(([, path = '']) =>
        resolve(
          dirname(file),
          path.trim().replace(/^(~|\$HOME)(?=\/)/, () => home),
        ),
      );

    for (const included of named(INCLUDED)) settings.add(included);
    found.push(...named(STORE), ...(TOKEN.test(text) ? [file] : []));
  }
  return found;
}
