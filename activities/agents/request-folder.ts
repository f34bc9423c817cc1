import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, unlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shellWord } from '../../rules/text.js';
import { entryAt } from '../../system/files.js';
import { removeTree } from '../git/folders.js';

// An agent may write anything in this folder. So cih reads only names there, and answers by renaming
// a file into it, which follows no link.

const REQUEST = /^ask(?:-([a-z]+))?\.\w{6}$/;

/** The word that the script was given, which it puts in the request's name. */
export function argumentOf(request: string): string | undefined {
  return REQUEST.exec(request)?.[1];
}

/** `marker` is a file in the folder that lasts as long as the worker that answers. */
function scriptFor(folder: string, marker: string): string {
  return `#!/bin/sh
# Asks cih to judge the files as they are now, and prints the result.
box=${shellWord(folder)}
word=$(printf %.40s "$*" | LC_ALL=C tr -cd a-z)
ask=$(mktemp "$box/ask\${word:+-$word}.XXXXXX") || exit 1
polls=0
until [ -f "$ask.answer" ]; do
  [ -f "$box/${marker}" ] || { echo 'The trial was interrupted; ask again.' >&2; exit 1; }
  polls=$((polls + 1))
  [ $polls = 100 ] && [ -f "$ask" ] &&
    echo 'cih has not taken the request yet. If its process has ended, cih resume starts it.' >&2
  # Some agents end a command that stays silent for minutes.
  [ $((polls % 600)) = 0 ] && echo 'Still running.' >&2
  sleep 0.1 2>/dev/null || sleep 1
done
cat "$ask.answer"
rm -f "$ask.answer"
`;
}

export class RequestFolder {
  readonly path: string;
  readonly script: string;

  constructor(private readonly folder: string) {
    this.path = join(folder, 'mailbox');
    this.script = join(folder, 'trial.sh');
  }

  async open(): Promise<void> {
    for (const path of [this.path, this.script]) await removeTree(path);
    await mkdir(this.path, { recursive: true });
    const marker = `open.${randomUUID()}`;
    await writeFile(join(this.path, marker), '');
    await writeFile(this.script, scriptFor(this.path, marker), { mode: 0o755 });
  }

  /** Takes one request out, if there is any. */
  async take(): Promise<string | null> {
    if (!(await entryAt(this.path))?.isDirectory()) return null;
    for (const name of await readdir(this.path).catch(() => [])) {
      if (!REQUEST.test(name)) continue;
      const taken = await unlink(join(this.path, name)).then(
        () => true,
        () => false,
      );
      if (taken) return name;
    }
    return null;
  }

  /** An agent that has broken the folder gets no answer. */
  async answer(request: string, text: string): Promise<void> {
    if (!(await entryAt(this.path))?.isDirectory()) return;
    const draft = join(this.folder, 'answer');
    await writeFile(draft, `${text}\n`);
    await rename(draft, join(this.path, `${request}.answer`)).catch(() => {});
  }

  close(): Promise<void> {
    return removeTree(this.path);
  }
}
