import { posix } from 'node:path';
import { headOf } from '../../../rules/text.js';
import type { Project } from '../../../schemas/project.js';
import { fileAt, listFiles } from '../../git/index.js';

const NAMES = [/^AGENTS\.md$/i, /^CLAUDE\.md$/i, /^CONTRIBUTING(\.(md|rst|txt|adoc|markdown))?$/i];
const LONGEST_FILE = 12_000;
const LONGEST_IN_ALL = 24_000;

interface Convention {
  path: string;
  text: string;
}

/** Read from a commit, so that no agent can rewrite the rules that its reviewer is shown. */
export async function readConventions(project: Project, commit: string): Promise<Convention[]> {
  const folders = new Set([project.target.subfolder || '.', '.', '.claude', '.github', 'docs']);
  const files = (await listFiles(project, commit)).filter((path) =>
    folders.has(posix.dirname(path)),
  );
  const paths = NAMES.flatMap((name) =>
    [...folders].flatMap((folder) =>
      files.filter((path) => posix.dirname(path) === folder && name.test(posix.basename(path))),
    ),
  );

  const conventions: Convention[] = [];
  let remaining = LONGEST_IN_ALL;
  for (const path of paths) {
    if (remaining <= 0) break;
    const whole = (await fileAt(project, commit, path))?.trim();
    if (!whole) continue;

    const text = headOf(whole, Math.min(remaining, LONGEST_FILE));
    if (conventions.some((earlier) => earlier.text === text)) continue;
    conventions.push({ path, text });
    remaining -= text.length;
  }
  return conventions;
}
