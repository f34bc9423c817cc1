import { isAmong } from '../../rules/gate/moved-tests.js';
import type { TestOutcome } from '../../rules/gate/outcomes.js';
import { definitions } from './syntax/definitions.js';
import { normalForm } from './syntax/normal-form.js';
import { parse } from './syntax/parse.js';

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
