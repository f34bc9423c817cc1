import { headOf } from '../../rules/text.js';
import type { Project } from '../../schemas/project.js';
import { cachedList, fileAt, listFiles } from '../git/read.js';

const MOST_MESSAGES = 10;
const LONGEST_MESSAGE = 600;
const MOST_RULE_FILES = 3;
const LONGEST_RULES = 4000;

const RULE_FILE =
  /^((\.|\.config\/)commitlintrc(\.(json|ya?ml|[cm]?[jt]s))?|(\.config\/)?commitlint\.config\.[cm]?[jt]s|\.gitlint)$/;
const PACKAGE_FILE = /^package\.(json|yaml)$/;

interface CommitStyle {
  /** Newest first. */
  recent: string[];
  rules: { path: string; text: string }[];
}

async function recentMessages(project: Project, commit: string): Promise<string[]> {
  const args = [
    ...['log', '-z', '--format=%ae%n%B', '--max-count=200', '--no-merges'],
    ...['--invert-grep', '--grep=^ *Cih-Run: ', commit, '--'],
  ];
  return (await cachedList(project, args, [commit]))
    .filter((entry) => !/^(cih@localhost\n|.*\[bot\]@)/.test(entry))
    .map((entry) => headOf(entry.slice(entry.indexOf('\n')).trim(), LONGEST_MESSAGE))
    .filter(Boolean)
    .slice(0, MOST_MESSAGES);
}

async function rulesInPackage(text: string): Promise<string | undefined> {
  if (!text.includes('commitlint')) return undefined;
  const { parse } = await import('yaml');
  try {
    const { commitlint } = parse(text, { logLevel: 'error' });
    return commitlint ? JSON.stringify({ commitlint }, null, 2) : undefined;
  } catch {
    // Commitlint could not read it either.
    return undefined;
  }
}

async function lintRules(project: Project, commit: string): Promise<CommitStyle['rules']> {
  const files = await listFiles(project, commit);
  const rules: CommitStyle['rules'] = [];
  const { subfolder } = project.target;
  for (const prefix of subfolder ? [`${subfolder}/`, ''] : ['']) {
    for (const path of files.filter((each) => each.startsWith(prefix))) {
      const name = path.slice(prefix.length);
      if (!RULE_FILE.test(name) && !PACKAGE_FILE.test(name)) continue;
      const whole = (await fileAt(project, commit, path)) ?? '';
      const text = RULE_FILE.test(name) ? whole.trim() : await rulesInPackage(whole);
      if (text) rules.push({ path, text: headOf(text, LONGEST_RULES) });
    }
  }
  return rules.slice(0, MOST_RULE_FILES);
}

/** How the repo's own people write commit messages, as of `commit`. A config is only read, never run. */
export async function readCommitStyle(project: Project, commit: string): Promise<CommitStyle> {
  return { recent: await recentMessages(project, commit), rules: await lintRules(project, commit) };
}
