// Tells from a package's files how its unittest or Django tests are run.
import { posix } from 'node:path';
import { foldersAbove } from '../../../../rules/gate/paths.js';
import { shellWord } from '../../../../rules/text.js';
import type { PackageView } from '../runner.js';

const TEST_FILE = /(^|\/)(test[^/]*|[^/]*_tests?)\.py$/;
const PYTEST_FINDS = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
const FOREIGN = /(^|\/)(fixtures|testdata|examples?|samples?|docs?|vendor|third_party|\.[^/]+)\//;
const SCRIPT = /^(tests?\/)?run_?tests\.py$/;
const DJANGO_SETTINGS = /^tests?\/(test_)?settings\.py$/;
const MANIFEST =
  /^(\.?pytest\.(ini|toml)|pyproject\.toml|setup\.(py|cfg)|tox\.ini|Pipfile|[^/]*requirements[^/]*(\/[^/]*)?\.(txt|in))$/;
const PYTEST_SECTION = /^\[(tool[.:])?pytest/m;
const MOST_FILES_READ = 100;

type Files = Pick<PackageView, 'files' | 'read'>;

export interface Layout {
  usesDjango: boolean;
  /** It has such tests, and none that only pytest can run. */
  suitsUnittest: boolean;
  /** And pytest would not run them as the project does. */
  needsUnittest: boolean;
  command(python: string): string;
}

function usesPytest(text: string): boolean {
  const hasPlainClass = /^class Test\w*(\((object)?\))?:/m.test(text) && !text.includes('TestCase');
  return hasPlainClass || /^(async )?def test|^(import|from) pytest\b/m.test(text);
}

/** Discovery enters only packages, so each folder of tests that is none needs a start of its own. */
function discoveries(files: string[], tests: string[]): string[] {
  const all = new Set(files);
  const starts = tests.map((path) => {
    const top = foldersAbove(path).findLast((folder) => !all.has(`${folder}/__init__.py`));
    const pattern = posix.basename(path).startsWith('test') ? '' : " -p '*_test*.py'";
    return `-m unittest discover${top ? ` -s ${shellWord(top)}` : ''}${pattern}`;
  });
  return starts.length > 0 ? [...new Set(starts)].sort() : ['-m unittest discover'];
}

/** The project's own way to start its tests, if it has one: the words after `python`, and a folder. */
async function entryOf({ files, read }: Files, tests: string[]) {
  const script = files.find((path) => SCRIPT.test(path));
  const text = script ? ((await read(script)) ?? '') : '';
  if (script && !/\bpytest\b/.test(text)) return { call: script, usesDjango: /django/i.test(text) };

  const manage = files.find(
    (path) =>
      /^([^/]+\/)?manage\.py$/.test(path) &&
      tests.every((test) => test.startsWith(path.slice(0, -'manage.py'.length))),
  );
  if (manage && /django/i.test((await read(manage)) ?? ''))
    return { call: 'manage.py test', usesDjango: true, folder: foldersAbove(manage)[0] };

  const settings = files.find((path) => DJANGO_SETTINGS.test(path));
  if (!settings || !(await read(settings))?.includes('INSTALLED_APPS')) return null;
  const module = settings.slice(0, -'.py'.length).replace('/', '.');
  return { call: `-m django test --settings=${module}`, usesDjango: true };
}

export async function layoutOf(view: Files): Promise<Layout> {
  const { files, read } = view;
  const textsOf = async (paths: string[]): Promise<string[]> => {
    const texts: string[] = [];
    for (const path of paths.slice(0, MOST_FILES_READ))
      texts.push((await read(path))?.trimStart() ?? '');
    return texts;
  };
  const own = files.filter((path) => !FOREIGN.test(path));
  const named = own.filter((path) => TEST_FILE.test(path));
  const entry = await entryOf(view, named);
  const usesDjango = entry?.usesDjango ?? false;
  const manifests = await textsOf(own.filter((path) => MANIFEST.test(path)));
  const hasConftest = own.some((path) => /(^|\/)conftest\.py$/.test(path));
  const isConfigured = usesDjango
    ? manifests.some(
        (text) =>
          /pytest[-_]django/i.test(text) ||
          (PYTEST_SECTION.test(text) && /DJANGO_SETTINGS_MODULE|--ds\b/.test(text)),
      )
    : own.some((path) => /^\.?pytest\.(ini|toml)$/.test(path)) ||
      manifests.some((text) => PYTEST_SECTION.test(text));

  const texts = hasConftest || isConfigured ? [] : await textsOf(named);
  const isUnittest = (text: string): boolean => /\b(unittest|load_tests)\b|TestCase\b/.test(text);
  // A module of the source may be named `testing.py`.
  const tests = named.filter(
    (path, at) => PYTEST_FINDS.test(path) || isUnittest(texts[at] ?? 'unittest'),
  );
  const needsDjango =
    usesDjango && texts.some((text) => /\b(django|rest_framework)\.test\b/.test(text));
  const suitsUnittest =
    !hasConftest &&
    !isConfigured &&
    (needsDjango || !texts.some(usesPytest)) &&
    (entry !== null || texts.some(isUnittest));

  const pytestMisses =
    !tests.some((path) => PYTEST_FINDS.test(path)) ||
    texts.some((text) => /^def load_tests\b/m.test(text));
  const isOwnWay = entry !== null || pytestMisses;
  const wantsPytest = !usesDjango && manifests.some((text) => /\bpytest\b/.test(text));
  return {
    usesDjango,
    suitsUnittest,
    needsUnittest: suitsUnittest && isOwnWay && !wantsPytest,
    command(python) {
      if (!entry)
        return discoveries(files, tests)
          .map((call) => `${python} ${call}`)
          .join('; ');
      if (!entry.folder) return `${python} ${entry.call}`;
      return `cd ${shellWord(entry.folder)} && ${python.replace(/^('?)\.\//, '$1../')} ${entry.call}`;
    },
  };
}
