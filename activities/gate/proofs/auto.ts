// Picks the proof that fits a change, from the runs that every proof starts with.
import { beyond, pathsOf, testsBeyond } from '../../../rules/gate/change.js';
import { differences } from '../../../rules/gate/dependencies.js';
import { flag } from '../../../rules/gate/flags.js';
import { changedData, programBeyond } from '../../../rules/gate/housekeeping.js';
import { fails, passes, testFinder } from '../../../rules/gate/outcomes.js';
import { isDependencies } from '../../../rules/gate/paths.js';
import { listSome } from '../../../rules/text.js';
import type { Flag, ProofKind } from '../../../schemas/verdict.js';
import { codeAmong } from './docs.js';
import type { ProofInput } from './prover.js';
import { notOnlyRemoving, removesCode } from './removal.js';

export interface Pick {
  proof: ProofKind;
  why: string;
  flags?: Flag[];
}

/** In the order in which to try them. If all refuse, the last one's refusal stands. */
export function pickProofs(input: ProofInput, possible: ProofKind[]): Pick[] {
  const { change, base, green, dependencies } = input;
  const { files, analysis } = change;
  const program = programBeyond(files, 'arrangement');
  const editsTests = testsBeyond(files, 'arrangement').length > 0;

  if (codeAmong(files).length === 0) return [{ proof: 'docs', why: 'no code changes' }];
  if (removesCode(files) && notOnlyRemoving(files).length === 0)
    return [{ proof: 'removal', why: 'code is only deleted' }];

  if (program.length === 0) {
    const asks =
      differences(dependencies.declared).length > 0 ||
      dependencies.unsupported.some((one) => isDependencies(one) && !one.endsWith('.py'));
    if (asks && pathsOf(programBeyond(files, 'prose'), 'source').length === 0)
      return [{ proof: 'dependency', why: 'requirements change, and the source does not' }];
    if (editsTests) return [{ proof: 'tests', why: 'tests change, and the source does not' }];
    return [{ proof: 'refactor', why: 'no statement of the source or the tests changes' }];
  }
  if (editsTests) return [{ proof: 'fix', why: 'the source and the tests both change' }];

  const before = testFinder(base.run);
  const withExamples = beyond(files, 'prose', 'source', 'test')
    .filter(
      ({ analysis }) => analysis?.addsExamples || (analysis?.isPage && analysis.extent === 'code'),
    )
    .map(({ path }) => path);
  const mayWitness = green.run.tests.some(
    (test) => passes(test) && (fails(before(test)) || withExamples.includes(test.file)),
  );
  const asFix: Pick[] = mayWitness
    ? [{ proof: 'fix', why: 'a failing test or a new doctest passes' }]
    : [];
  const asPerf: Pick[] = possible.includes('perf')
    ? [{ proof: 'perf', why: 'the source changes, and the tests do not' }]
    : [];

  const data = changedData(files).map((path) => `${path} is not code that the gate can compare`);
  const signs = [...data, ...analysis.signs.strong];
  if (signs.length > 0 || !possible.includes('refactor')) {
    const why = `behaviour seems to change: ${listSome(signs, 3)}. If it does not, ask for "refactor"`;
    return [
      ...(data.length > 0 ? [] : asPerf),
      { proof: 'fix', why: signs.length > 0 ? why : 'the source changes' },
    ];
  }
  const flags = flag('may-change-behaviour', analysis.signs.weak);
  return [
    ...asFix,
    ...asPerf,
    { proof: 'refactor', why: 'the source is rewritten, and the tests stay', flags },
  ];
}
