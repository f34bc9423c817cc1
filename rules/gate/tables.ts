// A row of a table may give its test the title, so that revising the row gives the test a new id.
import type { Outcomes, TestOutcome } from './outcomes.js';
import { functionOf } from './rows.js';
import { isQuotedIn, type Title, titleOf, titlesIn } from './titles.js';

export interface TestSide {
  run: Outcomes;
  /** The text of the test files in question. */
  texts: Map<string, string>;
}

/** A title that is all value, as `%s` or a variable gives. */
const ALL_VALUE = '';
/** The name of a function or a class, unless a macro has numbered it. */
const IDENTIFIER = /^(?!.*_\d+(_|$))[\w.$]+(\(.*\))?$/;

function reading({ run, texts }: TestSide, other: Outcomes) {
  const titles = new Map<string, Title[]>([...texts].map(([path, text]) => [path, titlesIn(text)]));
  const lasting = new Set(other.tests.map(({ id }) => id));
  return {
    /** What makes this part of the test's id. Null if it is written out, and so belongs to no row. */
    template({ file }: TestOutcome, name: string): string | null {
      const text = texts.get(file);
      const title = titleOf(name, titles.get(file) ?? []);
      if (title) return title.length > 1 ? JSON.stringify(title) : null;
      const isDeclared =
        IDENTIFIER.test(name) && !/^[\d.]+$/.test(name) && !isQuotedIn(text ?? '', name);
      return text === undefined || isDeclared ? null : ALL_VALUE;
    },
    /** The nearest test before it that both sides have. */
    place({ id, file }: TestOutcome): string | undefined {
      const earlier = run.tests.slice(
        0,
        run.tests.findIndex((test) => test.id === id),
      );
      return earlier.findLast((test) => test.file === file && lasting.has(test.id))?.id;
    },
  };
}

/**
 * Tells whether an old test and a new one are rows of one table: where their ids differ, one template
 * makes both. A template without fixed text could be any table's, so the rows must then have one place.
 */
export function tableMatcher(
  before: TestSide,
  after: TestSide,
): (old: TestOutcome, fresh: TestOutcome) => boolean {
  const [was, is] = [reading(before, after.run), reading(after, before.run)];
  const partsOf = ({ id }: TestOutcome): string[] =>
    // Only pytest's brackets hold a row and leave a function's name.
    (/::\w+\[.*\]$/s.test(id) ? functionOf(id) : id.replace(/ #\d+$/, '')).split(/::| > /);

  return (old, fresh) => {
    const [from, to] = [partsOf(old), partsOf(fresh)];
    if (old.file !== fresh.file || from.length !== to.length) return false;
    return from.every((name, at) => {
      if (name === to[at]) return true;
      const template = was.template(old, name);
      if (template === null || template !== is.template(fresh, to[at] ?? '')) return false;
      return template !== ALL_VALUE || was.place(old) === is.place(fresh);
    });
  };
}
