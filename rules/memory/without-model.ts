import type { Category, Distilled } from '../../schemas/memory/distilled.js';
import type { MergedWork, Resolution } from '../../schemas/memory/work.js';
import { sectionsOf, uncommented } from '../markdown.js';
import { clip } from '../text.js';
import { titleParts } from './triage.js';

const LONGEST_PART = 3000;
const TOPICS = {
  cause: /cause/i,
  problem: /problem|bug|issue|motivation|why|background|context|symptom/i,
  testing: /test|verif/i,
  boilerplate: /checklist|licen[cs]e|screenshot|compose url|disclosure/i,
  solution: /solution|fix|change|how|approach|implementation/i,
};
type Topic = keyof typeof TOPICS | 'other';

const NOISE = /^\s*([-*] \[[ x]\]|[\w-]+-by:|(close|fix|resolve)\w*:? \S*\d+\.?\s*$)/i;
const TEST_FILE = /(^|\/)(tests?|spec|__tests__)\/|[._-](test|spec)\.\w+$|(^|\/)test_[^/]*$/;
const LANGUAGES: [string, RegExp][] = [
  ['typescript', /\.[cm]?tsx?$/],
  ['javascript', /\.[cm]?jsx?$/],
  ['python', /\.py$/],
  ['go', /\.go$/],
  ['rust', /\.rs$/],
  ['java', /\.java$/],
  ['ruby', /\.rb$/],
  ['sql', /\.sql$/],
];

/** Groups the sections of a description by the topic of their headings. */
function partsOf(body: string): (topic: Topic) => string {
  const labelled = uncommented(body).replace(
    /^\**(problem|root cause|cause|solution|testing)\**:\**/gim,
    '# $1\n',
  );
  const parts = sectionsOf(labelled).map(({ heading, text }) => ({
    topic: Object.entries(TOPICS).find(([, pattern]) => pattern.test(heading))?.[0] ?? 'other',
    lines: text.split('\n').filter((line) => !NOISE.test(line)),
  }));
  return (topic) => {
    const texts = parts.filter((part) => part.topic === topic).map(({ lines }) => lines.join('\n'));
    return clip(texts.join('\n\n').trim(), LONGEST_PART);
  };
}

export function labelsOf({ issue, works }: Resolution): string[] {
  return [...(issue?.labels ?? []), ...works.flatMap((work) => work.labels)];
}

export function categoryOf(title: string, labels: string[]): Category {
  const { type, subject } = titleParts(title);
  for (const hint of [labels.join(' '), type || subject.split(' ')[0] || '']) {
    if (/\b(bug|(bug|hot)?fix|regression)/i.test(hint)) return 'bug';
    if (/\b(feat|add|support|implement|enhancement)/i.test(hint)) return 'feature';
  }
  return 'improvement';
}

function changeIn({ name, title, files, diff }: MergedWork): string {
  const sum = (key: 'added' | 'deleted') => files.reduce((lines, file) => lines + file[key], 0);
  const hunks = [...diff.matchAll(/^@@ [^@\n]+ @@ (.+)$/gm)].map(([, context = '']) => context);
  const contexts = [...new Set(hunks)].slice(0, 5);
  const near = contexts.map((context) => `\`${clip(context.replaceAll('`', '').trim(), 80)}\``);
  const size = `+${sum('added')} −${sum('deleted')} lines`;
  return `${name}: ${titleParts(title).subject} (${size}${near.length > 0 ? `, near ${near.join(', ')}` : ''})`;
}

/** Fills an entry from the authors' own text and the diff. */
export function distillWithoutModel(resolution: Resolution): Required<Omit<Distilled, 'domain'>> {
  const { issue, works } = resolution;
  const descriptions = works.map(({ body }) => partsOf(body));
  const on = (topic: Topic) => descriptions.flatMap((part) => part(topic) || []).join('\n\n');
  const reported = partsOf(issue?.body ?? '');
  const { subject, scope } = titleParts(works[0].title);
  const title = issue?.title || subject || works[0].name;

  const stated = on('problem') || reported('problem') || reported('other');
  const problem = stated || on('other') || title;
  const solution = [stated && on('other'), on('solution'), ...works.map(changeIn)];
  const paths = works.flatMap(({ files }) => files.map(({ path }) => path));
  const tests = [...new Set(paths.filter((path) => TEST_FILE.test(path)))].slice(0, 20);
  const code = paths.filter((path) => !TEST_FILE.test(path));

  return {
    title,
    summary: (on('other') || problem).split(/\n\s*\n/)[0] ?? title,
    category: categoryOf(works[0].title, labelsOf(resolution)),
    sub_domain: /^[a-z][\w-]*$/i.test(scope) ? scope : '',
    problem,
    root_cause: on('cause') || reported('cause'),
    solution: solution.filter(Boolean).join('\n\n'),
    code_patterns: [],
    design_choices: [],
    testing: [on('testing'), tests.map((path) => `- ${path}`).join('\n')].join('\n\n'),
    services: [...new Set(code.flatMap((path) => /^([^/]+)\//.exec(path)?.[1] ?? []))].slice(0, 8),
    tech_stack: LANGUAGES.filter(([, pattern]) => paths.some((path) => pattern.test(path))).map(
      ([language]) => language,
    ),
  };
}
