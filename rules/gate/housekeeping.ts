// Tells a project's own upkeep from the files that its program is made of.
import type { Extent } from './analysis.js';
import { beyond, type ClassifiedFile } from './change.js';
import { isCi, isDependencies, isProgram, LINT_SETTINGS, matcher } from './paths.js';

const isUpkeep = matcher([
  ...LINT_SETTINGS,
  '**/.{git,editor,mail,readthedocs,pre-commit,prettier,yamllint,markdownlint,isort,codespell}*',
  '**/conda{.,-,_}recipe/**',
  '**/.{github,vscode,devcontainer}/**',
  '**/{py.typed,*.pyi,MANIFEST.in,CODEOWNERS,CITATION.cff,mkdocs.yml,renovate.json}',
]);

/** The source files whose edits go further than `extent`, and that the program may run or read. */
export function programBeyond(files: ClassifiedFile[], extent: Extent): ClassifiedFile[] {
  return beyond(files, extent, 'source').filter(
    ({ path, isBuildScript }) =>
      !isUpkeep(path) && !isCi(path) && !(isProgram(path) ? isBuildScript : isDependencies(path)),
  );
}

/** The edited files of the program that are not code which the gate can read. */
export function changedData(files: ClassifiedFile[]): string[] {
  return programBeyond(files, 'removal')
    .filter(({ analysis }) => !analysis?.extent)
    .map(({ path }) => path);
}
