import { isAmong } from '../../rules/gate/moved-tests.js';
import type { TestOutcome } from '../../rules/gate/outcomes.js';
import { definitions } from './syntax/definitions.js';
import type { Language } from './syntax/language.js';
import { normalForm } from './syntax/normal-form.js';
import { parse } from './syntax/parse.js';
import type { SyntaxNode } from './syntax/tree.js';

/**
 * Those of a file's tests that an edit may have made stronger: the edited ones, or all of them if
 * anything else in the file changed, such as a fixture.
 */
export async function editedTests(
  path: string,
  texts: (string | null)[],
  tests: TestOutcome[],
): Promise<TestOutcome[]> {
  const [before, after] = await Promise.all(
    texts.map(async (text) => {
      const file = text === null ? null : await parse(path, text);
      if (!file) return null;
      return definitions(file)
        .filter(({ kind }) => kind !== 'class')
        .map(({ name, qualifiedName, node }) => ({
          path,
          name,
          form: `${qualifiedName} ${normalForm(node, file.language)}`,
        }));
    }),
  );
  const old = new Set(before?.map(({ form }) => form));
  const edited = after?.filter(({ form }) => !old.has(form)) ?? [];
  const onlyTests = edited.every((one) => tests.some((test) => isAmong(test, [one])));
  return edited.length > 0 && onlyTests ? tests.filter((test) => isAmong(test, edited)) : tests;
}

/** The same for two tests that differ only in literals outside their assertions. */
function formWithoutInputs(node: SyntaxNode, language: Language): string {
  const { assertion, value } = language.constructs;
  return normalForm(node, language, (part) => {
    if (assertion(part)) return normalForm(part, language);
    return value(part) === undefined ? undefined : 'input';
  });
}

/** Those of a file's tests that are given other values, and are otherwise as they were. */
export async function withNewInputs(
  path: string,
  texts: [before: string, after: string],
  tests: TestOutcome[],
): Promise<TestOutcome[]> {
  const [before, after] = await Promise.all(texts.map((text) => parse(path, text)));
  if (!before || !after) return [];
  const { language } = after;
  const sides = [definitions(before), definitions(after)];

  return tests.filter((test) => {
    const [old = [], now = []] = sides.map((all) =>
      all.filter(({ kind, name }) => kind !== 'class' && isAmong(test, [{ path, name }])),
    );
    const areAlike = (form: typeof formWithoutInputs): boolean =>
      old.map(({ node }) => form(node, language)).join() ===
      now.map(({ node }) => form(node, language)).join();
    return !areAlike(normalForm) && areAlike(formWithoutInputs);
  });
}
