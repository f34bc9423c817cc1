// Picks the proof that fits a change, from the runs that every proof starts with.
import { beyond, testsBeyond } from '../../../rules/gate/change.js';
import { differences } from '../../../rules/gate/dependencies.js';
import { flag } from '../../../rules/gate/flags.js';
import { changedData, programBeyond } from '../../../rules/gate/housekeeping.js';
import { fails, passes, testFinder } from '../../../rules/gate/outcomes.js';
import { isProgram } from '../../../rules/gate/paths.js';
import { listSome } from '../../../rules/text.js';
import type { Flag, ProofKind } from '../../../schemas/verdict.js';
import { codeAmong } from './docs.js';
import type { ProofInput, Prover } from './prover.js';
import { notOnlyRemoving, removesCode } from './removal.js';

export interface Choice {
  proof: ProofKind;
  why?: string;
  flags?: Flag[];
  /** If it is not the proof's own. */
  prover?: Prover;
}

/** Those in `first` count only if they prove the change. Otherwise the verdict of `last` stands. */
interface Choices {
  first?: Choice[];
  last: Choice;
}

/** Nothing can show that a rewritten test checks as much as it did, so the reviewer is asked. */
function asTestCleanup({ change: { files }, base, green }: ProofInput): Choice | null {
  const [old = [], now = []] = [base, green].map(({ run }) => run.tests.filter(passes));
  const after = testFinder(green.run);
  // More tests beside all the old ones are new tests, and must catch something.
  const gainsRows = beyond(files, 'arrangement', 'test', 'helper').every(
    ({ analysis }) => analysis?.onlyAddsRows,
  );
  const onlyGains =
    (now.length > old.length || gainsRows) && old.every((test) => passes(after(test)));
  const isCleanup = old.length > 0 && now.length >= old.length && !onlyGains;
  if (!isCleanup || programBeyond(files, 'prose').length > 0) return null;
  return {
    proof: 'refactor',
    why: 'old tests are rewritten, and the source is not',
    flags: flag('tests-rewritten', testsBeyond(files, 'arrangement')),
    prover: { prove: () => 'The source is unchanged, and no fewer tests pass.' },
  };
}

/** For a change that alters no statement of the program, and none of its data. */
function withSameProgram(input: ProofInput): Choices {
  const { dependencies } = input;
  const { files } = input.change;
  const asksForMore =
    differences(dependencies.declared).length > 0 ||
    dependencies.unsupported.some((path) => !isProgram(path));
  if (asksForMore && programBeyond(files, 'prose').length === 0)
    return { last: { proof: 'dependency', why: 'requirements change, and the source does not' } };
  if (testsBeyond(files, 'arrangement').length === 0)
    return { last: { proof: 'refactor', why: 'no statement of the source or the tests changes' } };

  const asTests: Choice = { proof: 'tests', why: 'tests change, and the source does not' };
  const cleanup = asTestCleanup(input);
  return cleanup ? { first: [asTests], last: cleanup } : { last: asTests };
}

/** For a change to the program that leaves the tests as they are. */
function withSameTests({ change, base, green }: ProofInput, possible: ProofKind[]): Choices {
  const { files, analysis } = change;
  const why = 'the source changes, and the tests do not';
  const asPerf: Choice[] = possible.includes('perf') ? [{ proof: 'perf', why }] : [];

  const data = changedData(files).map((path) => `${path} is not code that the gate can compare`);
  const signs = [...data, ...analysis.signs.strong];
  if (signs.length > 0) {
    const seems = `behaviour may change: ${listSome(signs, 3)}. If it does not, name the proof that fits`;
    return { first: data.length > 0 ? [] : asPerf, last: { proof: 'fix', why: seems } };
  }
  if (!possible.includes('refactor')) return { first: asPerf, last: { proof: 'fix', why } };

  const before = testFinder(base.run);
  const withExamples = files
    .filter(({ analysis }) => analysis?.addsExamples || analysis?.isPage)
    .map(({ path }) => path);
  const mayWitness = green.run.tests.some(
    (test) => passes(test) && (fails(before(test)) || withExamples.includes(test.file)),
  );
  const asFix: Choice[] = mayWitness
    ? [{ proof: 'fix', why: 'a test passes only with the change' }]
    : [];
  const flags = flag('may-change-behaviour', analysis.signs.weak);
  return { first: [...asFix, ...asPerf], last: { proof: 'refactor', why, flags } };
}

export function pickProofs(input: ProofInput, possible: ProofKind[]): Choices {
  const { files } = input.change;
  if (codeAmong(files).length === 0) return { last: { proof: 'docs', why: 'no code changes' } };
  if (removesCode(files) && notOnlyRemoving(files).length === 0)
    return { last: { proof: 'removal', why: 'code is only deleted' } };
  if (programBeyond(files, 'arrangement').length === 0) return withSameProgram(input);
  if (testsBeyond(files, 'arrangement').length === 0) return withSameTests(input, possible);
  return { last: { proof: 'fix', why: 'the source and the tests both change' } };
}
