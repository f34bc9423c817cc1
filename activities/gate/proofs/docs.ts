import { beyond, type ClassifiedFile, pathsOf } from '../../../rules/gate/change.js';
import { flag } from '../../../rules/gate/flags.js';
import { isProgram } from '../../../rules/gate/paths.js';
import { refusal } from '../../../rules/gate/refusals.js';
import { listSome } from '../../../rules/text.js';
import type { Prover } from './prover.js';

/** The files in which more than documentation changes. */
export function codeAmong(files: ClassifiedFile[]): string[] {
  return beyond(files, 'prose', 'source', 'test', 'helper', 'settings')
    .filter(({ analysis }) => !analysis?.isPage)
    .map(({ path }) => path);
}

/** No code changes. That the doctests still pass is a rule for every proof. */
export const docs: Prover = {
  checkFiles(files) {
    const code = codeAmong(files);
    if (code.length === 0) return;
    throw refusal(
      `A "docs" proof changes only documentation, docstrings, comments and layout, but this changes more in ${listSome(code)}.`,
      'Restore that. Annotations, moves and renames take the "refactor" proof, and a change in behaviour takes "fix".',
    );
  },

  prove({ change, flags }) {
    const programs = pathsOf(change.files, 'docs').filter(isProgram);
    flags.push(
      ...flag(
        'untested-lines',
        programs.map((path) => `${path} (a program among the docs)`),
      ),
    );
    return 'No code changes, and all the tests and doctests that the runner collects still pass.';
  },
};
