import { flag } from '../../../rules/gate/flags.js';
import type { Flag } from '../../../schemas/verdict.js';
import { definitions } from '../syntax/definitions.js';
import { cachesByIdentity, countsCalls } from './call-state.js';
import { type ChangeToRead, introduced, sentenceOf } from './findings.js';
import { knownAnswers } from './known-answers.js';
import { lostChecks } from './lost-checks.js';
import { missingNames } from './missing-names.js';
import { interfaceChanges } from './public-interface.js';
import { newReach } from './reach.js';
import { riggedComparisons, stubs } from './stubs.js';
import { swallowedErrors } from './swallowed.js';
import { asksForCaller, readsTestFiles } from './tricks.js';
import { inventedMocks, patchedBuiltIns, readsSourceText } from './unreal-witnesses.js';
import { weakWitnesses } from './weak-witnesses.js';
import { type ReadWitness, witnessCode } from './witness-code.js';

const TRICKS = [readsTestFiles, asksForCaller, riggedComparisons, countsCalls, cachesByIdentity];

/** What reading the new source shows, under any proof. */
export async function sourceFlags({ source, tests, tree }: ChangeToRead): Promise<Flag[]> {
  const old = source.flatMap(({ before }) => (before ? definitions(before) : []));
  const existed = (name: string): boolean => old.some((one) => one.qualifiedName === name);
  const fitted = [
    ...knownAnswers(source, tests),
    ...TRICKS.flatMap((check) => introduced(source, check)),
    ...introduced(source, (file) => stubs(file, existed)),
  ];
  return [
    ...flag('knows-tests', fitted.map(sentenceOf)),
    ...flag('missing-name', (await missingNames(source, tree)).map(sentenceOf)),
    ...flag('swallows-errors', introduced(source, swallowedErrors).map(sentenceOf)),
    ...flag('new-reach', newReach(source).map(sentenceOf)),
    ...flag('interface-changed', (await interfaceChanges(source, tree)).map(sentenceOf)),
  ];
}

/** For a change that claims to keep behaviour. */
export function sameBehaviourFlags({ source }: ChangeToRead): Flag[] {
  return flag('may-change-behaviour', lostChecks(source).map(sentenceOf));
}

export function witnessFlags({ source }: ChangeToRead, witnesses: ReadWitness[]): Flag[] {
  const current = source.flatMap(({ after }) => after ?? []);
  const code = witnessCode(witnesses);
  const unreal = code.flatMap((one) =>
    one ? [...readsSourceText(one, current), ...inventedMocks(one), ...patchedBuiltIns(one)] : [],
  );
  return flag('weak-witness', [...weakWitnesses(code, current), ...unreal].map(sentenceOf));
}
