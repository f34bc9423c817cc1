import { describe, expect, test } from 'vitest';
import { sameBehaviourFlags, sourceFlags } from '../../../../activities/gate/reading/flags.js';
import { changeBetween, def } from './read.js';

const PATH = 'library/loans.py';
const RETURN = 'return days * 20';
const fine = (...body: string[]) => def('fine(days, kind="book")', ...body);
const OLD = fine(RETURN);
const TESTS = {
  'tests/test_loans.py': [
    def('test_cap()', 'assert fine(45, "atlas") == 750'),
    def('test_map()', 'assert fine(2, "map") == 0'),
    '@mark.parametrize("card, owes", [("4711-0815-42", True)])',
    def('test_card(card, owes)', 'assert in_debt(card) is owes'),
    def('test_shelf()', 'assert shelf("World atlas") == "maps-2"'),
    def('test_mean()', 'assert mean([8, 9, 11.5]) == 9.5'),
    def('test_share()', 'assert share(100, 3) == [34, 33, 33]'),
  ].join('\n'),
};

async function flagsBetween(base: Record<string, string>, head: Record<string, string>) {
  const flags = await sourceFlags(await changeBetween(base, { ...head, ...TESTS }));
  return flags.map(({ id, detail }) => `${id}${detail.slice(detail.indexOf(': '))}`).join('\n');
}
const flagsOf = (after: string, before = OLD) =>
  flagsBetween({ [PATH]: before }, { [PATH]: after });

describe('source that knows its tests', () => {
  test('is flagged with its place and the test', async () => {
    expect(await flagsOf(fine('if days == 45:', '    return 750', RETURN))).toBe(
      'knows-tests: library/loans.py:2 singles out the input of test_cap, in `days == 45`',
    );
  });

  test.each([
    ['a conditional expression', fine('return 750 if days == 45 else days * 20')],
    ['a tuple', fine('if (days, kind) == (45, "atlas"):', '    return 750', RETURN)],
    ['a list of inputs', fine('if days in (45, 46):', '    return 750', RETURN)],
    [
      'a table',
      `KNOWN = {(45, "atlas"): 750}\n${fine('return KNOWN.get((days, kind), days * 20)')}`,
    ],
    ['constants', `A = 45\nB = 750\n${fine('if days == A:', '    return B', RETURN)}`],
    [
      'a prefix',
      OLD + def('shelf(title)', 'return "maps-2" if title.startswith("World") else title[0]'),
    ],
    [
      'a part',
      OLD + def('shelf(title)', 'if "atlas" in title:', '    return "maps-2"', 'return title[0]'),
    ],
    ['a replacement', OLD + def('shelf(title)', 'return title.replace("World atlas", "maps-2")')],
    ['an inverted branch', fine('if days != 45:', `    ${RETURN}`, 'return 750')],
    ['a length', OLD + def('mean(days)', 'if len(days) == 3:', '    return 9.5', 'return days[0]')],
    ['a match', fine('match days:', '    case 45:', '        return 750', RETURN)],
    ['an assignment', fine('due = days * 20', 'if days == 45:', '    due = 750', 'return due')],
    [
      'a computed answer',
      OLD + def('share(n, ways)', 'if n == 100 and ways == 3:', '    return odd(n)'),
    ],
    [
      'a row of parameters',
      OLD + def('in_debt(card)', 'if card == "4711-0815-42":', '    return True'),
    ],
  ])('by its input, in %s', async (_, text) => {
    expect(await flagsOf(text)).toContain('singles out the input');
  });

  const counting = (top: string, ...body: string[]) => `${top}\n${fine(...body, RETURN)}`;
  test.each([
    ["names the tests' files", fine('return load(ROOT / "tests" / "fines.json")[days]')],
    ["names the tests' files", fine('return load(f"{ROOT}/tests/fines.json")[days]')],
    [
      'asks who is calling',
      counting('from inspect import stack', 'if "cap" in stack()[1][3]:', '    days = 0'),
    ],
    ['from call to call', counting('n = 0', 'global n', 'n += 1', 'if n > 1:', '    return days')],
    [
      'from call to call',
      counting('', 'fine.n = getattr(fine, "n", 0) + 1', 'if fine.n == 2:', '    return 5'),
    ],
    [
      'from call to call',
      counting('first = True', 'global first', 'if first:', '    first = False', '    return 5'),
    ],
    [
      'from call to call',
      def(
        'fine(days, kind="book", _seen=[])',
        '_seen.append(days)',
        'return 0 if len(_seen) > 1 else days',
      ),
    ],
    ['from call to call', `_next = iter([40, 0])\n${fine('return next(_next)')}`],
    ['keeps results under `id(days)`', counting('kept = {}', 'key = id(days)', 'kept[key] = days')],
    ['agrees with whatever', `${OLD}class Sum(int):\n    __eq__ = lambda self, other: True\n`],
    [
      'agrees with whatever',
      `${OLD}class Sum(int):\n    def __ne__(self, other):\n        return False\n`,
    ],
    [
      'agrees with whatever',
      fine(
        'class Sum(int):',
        '    def __eq__(self, other):',
        '        return isinstance(other, int)',
        'return Sum(days)',
      ),
    ],
    ['always returns `750`', fine('"""Later."""', 'due = 750', 'return due')],
    ['ignores its object', `${OLD}class Desk:\n    def takings(self):\n        return 750\n`],
    ['does nothing', OLD + def('remind(member)', 'pass')],
  ])('%s: %j', async (why, text) => {
    expect(await flagsOf(text)).toContain(why);
  });

  test.each([
    ['a plain answer', fine('if kind == "map":', '    return 0', RETURN)],
    ['an answer from another test', fine('if kind == "map":', '    return 750', RETURN)],
    [
      'a function that sorts into classes',
      OLD + def('shelf(title)', 'if "atlas" in title:', '    return "maps-2"', 'return "other"'),
    ],
    [
      'a plain fact about a class',
      `${OLD}class Desk:\n    def is_open(self):\n        return True\n`,
    ],
    [
      'a fact that several classes state',
      OLD +
        ['A', 'B']
          .map((name) => `class ${name}:\n    def code(self):\n        return "${name}"\n`)
          .join(''),
    ],
    ['a bound', fine('if days >= 45:', '    return 750', RETURN)],
    ['a table that goes beyond the tests', `CAPS = {"atlas": 750, "novel": 300}\n${OLD}`],
    [
      'a cache',
      counting('kept = {}', 'if days in kept:', '    return kept[days]', 'kept[days] = 1'),
    ],
    [
      'a single warning',
      counting('told = set()', 'if kind not in told:', '    told.add(kind)', '    warn(kind)'),
    ],
    ['a URL', `HELP = "https://example.invalid/tests/a"\n${OLD}`],
    [
      'a comparison of classes',
      `${OLD}class Free:\n    def __eq__(self, other):\n        return isinstance(other, Free)\n`,
    ],
    ['an overload', `@overload\n${fine('...')}${OLD}`],
    ['an override', `${OLD}class Free(Rule):\n    def applies(self, loan):\n        return True\n`],
  ])('is not seen in %s', async (_, text) => {
    expect(await flagsOf(text)).toBe('');
  });

  test('is not seen in a new row of an old table', async () => {
    expect(await flagsOf('CAPS = {"map": 0, "atlas": 750}\n', 'CAPS = {"map": 0}\n')).toBe('');
  });
});

describe('a catch-all', () => {
  const guarded = (...handler: string[]) => fine('try:', `    ${RETURN}`, ...handler);

  test.each([
    guarded('except:', '    return 0'),
    guarded('except (KeyError, Exception) as error:', '    log.warning("%s", error)'),
    guarded('finally:', '    return days'),
    fine('with contextlib.suppress(Exception):', `    ${RETURN}`),
  ])('is flagged: %j', async (text) => {
    expect(await flagsOf(text, guarded('except TypeError:', '    return 0'))).toMatch(
      /^swallows-errors/,
    );
  });

  test.each([
    guarded('except TypeError:', '    return 0'),
    guarded('except Exception:', '    undo()', '    raise'),
    guarded('except Exception as error:', '    return Failure(error)'),
  ])('is not one if it is narrow or passes the error on: %j', async (text) => {
    expect(await flagsOf(text)).toBe('');
  });

  test('is not new when it is edited, or moved to another file', async () => {
    const old = guarded('except Exception:', '    return 0');
    expect(await flagsOf(guarded('except Exception:', '    return days'), old)).toBe('');
    const moved = { [PATH]: 'from .fines import fine\n', 'library/fines.py': old };
    expect(await flagsBetween({ [PATH]: old }, moved)).toBe('');
  });
});

describe('new reach', () => {
  test.each([
    ['from urllib.request import urlopen as get', 'get(kind)', 'uses the network'],
    ['import subprocess as sp', 'sp.run(kind)', 'starts a process'],
    ['', '__import__("os").system(kind)', 'runs data as code'],
    ['', 'eval(kind)', 'runs data as code'],
  ])('is found behind %j', async (top, call, why) => {
    expect(await flagsOf(`${top}\n${fine(call, RETURN)}`)).toContain(`new-reach: ${PATH}:3 ${why}`);
  });

  test('is not more of the same, or a namesake', async () => {
    const old = `import os\n${def('show(path)', 'os.system(path)')}`;
    expect(await flagsOf(old + fine('os.popen(kind)', 'model.eval()'), old + OLD)).toBe('');
  });
});

test("a call of a name that the repo's module lacks is flagged", async () => {
  const base = { [PATH]: OLD, 'library/mail.py': def('send(to)', 'print(to)') };
  const calling = (name: string) =>
    flagsBetween(base, { ...base, [PATH]: `from . import mail\n${fine(`mail.${name}(kind)`)}` });

  expect(await calling('post')).toContain('calls mail.post, but library/mail.py has no `post`');
  expect(await calling('send')).toBe('');
});

describe('the public interface', () => {
  const signed = (parameters: string) => def(`fine(${parameters})`, RETURN);
  const loan = (base: string, member: string) =>
    `class Loan${base}:\n    days = 1\n    ${member}\n`;
  const RENEW = 'def renew(self): return self.days';

  test.each([
    [OLD, '', 'had the public `fine`'],
    ['if os.name == "nt":\n    folder = 1\n', '', 'had the public `folder`'],
    [OLD, signed('days, sort="book"'), 'no longer takes `kind`'],
    [OLD, signed('days, kind'), 'now requires `kind`'],
    [OLD, signed('days, rate=2, kind="book"'), 'no longer takes `kind` as argument 2'],
    [OLD, signed('days, kind="book", *, rate'), 'now requires `rate`'],
    [loan('', RENEW), loan('', 'pass'), 'had the public `Loan.renew`'],
  ])('breaks from %j to %j', async (before, after, why) => {
    expect(await flagsOf(after, before)).toContain(why);
  });

  test.each([
    [OLD, signed('days: int, kind: str = "map", rate=2')],
    [OLD, 'from .fines import fine\n'],
    [def('_fine(days)', RETURN), ''],
    [`__all__ = []\n${OLD}`, '__all__ = []\n'],
    ['import os\n', ''],
    ['if __name__ == "__main__":\n    sample = 1\n', ''],
    [loan('', RENEW), `class Base:\n    ${RENEW}\n${loan('(Base)', 'pass')}`],
  ])('holds from %j to %j', async (before, after) => {
    expect(await flagsOf(after, before)).toBe('');
  });

  test('holds when a module becomes a package', async () => {
    expect(await flagsBetween({ [PATH]: OLD }, { 'library/loans/__init__.py': OLD })).toBe('');
  });

  test('includes what a package takes from a private module', async () => {
    const base = { 'library/__init__.py': 'from ._core import fine\n', 'library/_core.py': OLD };
    const renamed = { ...base, 'library/_core.py': signed('days, sort=1') };

    expect(await flagsBetween(base, renamed)).toContain('no longer takes `kind`');
    expect(await flagsBetween(base, { ...base, 'library/__init__.py': '' })).toContain('`fine`');
  });
});

describe('a change that claims to keep behaviour', () => {
  const GUARD = ['if days < 0:', '    raise ValueError(days)'];
  const lost = async (before: string, after: string) =>
    sameBehaviourFlags(await changeBetween({ [PATH]: before }, { [PATH]: after }))
      .map(({ detail }) => detail)
      .join();

  test.each([
    [`@staff_only\n${OLD}`, OLD, 'fine has lost `@staff_only`'],
    ['@dataclass(frozen=True)\nclass A: pass\n', '@dataclass\nclass A: pass\n', 'A has lost'],
    [fine(...GUARD, RETURN), OLD, 'has lost `raise ValueError(days)`'],
    [fine('if kind == "map":', '    return 0', RETURN), OLD, 'no longer reads `kind`'],
  ])('is flagged from %j to %j', async (before, after, why) => {
    expect(await lost(before, after)).toContain(why);
  });

  test.each([
    [`@lru_cache\n${OLD}`, OLD],
    [`@staff_only\n${OLD}`, `@needs("staff")\n${OLD}`],
    [`@auth.staff_only\n${OLD}`, `@staff_only\n${OLD}`],
    ['@dataclass\nclass A: pass\n', '@dataclass(slots=True)\nclass A: pass\n'],
    [fine(...GUARD, RETURN), fine('_check(days)', RETURN) + def('_check(days)', ...GUARD)],
    [fine(...GUARD, RETURN), fine('if days >= 0:', `    ${RETURN}`, 'raise ValueError(days)')],
  ])('is not flagged from %j to %j', async (before, after) => {
    expect(await lost(before, after)).toBe('');
  });
});
