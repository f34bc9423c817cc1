import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { EVALUATOR } from '../../rules/names.js';
import { whyOversized } from '../../rules/oversized.js';
import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import { type EvaluationContext, evaluationContextOf } from '../../schemas/optimize/context.js';
import type { Candidate } from '../../schemas/optimize/evaluation.js';
import type { OptimizeView } from '../../schemas/view.js';
import { onRun, type WorkLock } from '../attempt-options.js';
import { candidateFiles } from '../evaluator/candidate.js';
import { challenge } from '../evaluator/challenge.js';
import { discardCopies } from '../evaluator/copy.js';
import { evaluate } from '../evaluator/evaluate.js';
import { installedPrograms } from '../evaluator/python.js';
import { trialsIn } from '../evaluator/trials.js';
import type { JobHandlers } from '../job.js';
import { withProgress } from '../progress.js';
import { thinArchive } from './archive.js';
import { coderAgent, coderGroups, coderPrompt, offerTrials } from './coder.js';
import { takeEntries } from './entries.js';
import { prepareFleet } from './prepare.js';

type Input<Fields = object> = { lab: EvaluationContext } & Fields;
type Pairing = { champion: Candidate; challenger: Candidate };

function onEvaluator({ lab }: Input): WorkLock {
  return { stateDir: lab.project.stateDir, name: EVALUATOR, kind: 'costly' };
}

export const optimize = {
  activities: (attempts) => ({
    prepareFleet: attempts.withLock((run) => onRun(run, 'prepare', 'costly'), prepareFleet),
    takeEntries: attempts.plain(takeEntries, ({ lab }) => lab.project.stateDir),
    thinArchive: attempts.plain(thinArchive, ({ lab }) => lab.project.stateDir),
    evaluate: attempts.withLock(onEvaluator, (input: Input<{ candidate: Candidate }>, scope) =>
      evaluate(input.lab, input.candidate, scope),
    ),
    challenge: attempts.withLock(onEvaluator, (input: Input<Pairing>, scope) =>
      withProgress(input.lab.project, EVALUATOR, scope, (watched) =>
        challenge(input.lab, input.champion, input.challenger, watched),
      ),
    ),
    discardCopies: attempts.plain(
      ({ lab, keep }: Input<{ keep: string[] }>) => discardCopies(lab, keep),
      ({ lab }) => lab.project.stateDir,
    ),
  }),

  inspect: async (config) => ({
    target: { root: config.target_repo, subfolder: '' },
    base: '',
    notes: [],
  }),
  freeSpace: (run) => discardCopies(evaluationContextOf(run), []),

  async onlyCopy(project, { champion, baseline }) {
    if (!champion || champion.id === baseline?.id) return null;
    const { root } = project.target;
    for (const { path, bytes } of await candidateFiles(project, champion.commit)) {
      const theirs = await readFile(join(root, path)).catch(() => null);
      if (!theirs?.equals(bytes))
        return `${root} lacks its champion; get it with cih champion --export`;
    }
    return null;
  },

  agentGroups: coderGroups,
  agentOf: coderAgent,
  prompt: coderPrompt,
  programFolders: ({ project }) => installedPrograms(project.target.root),
  writer: 'coder',
  writesCandidates: true,
  whyOversized: (leftOut, { problem }) => whyOversized(leftOut, problem),
  offerTrials,
  trialCommits: async (folder) => (await trialsIn(folder)).map(({ candidate }) => candidate.commit),
} satisfies JobHandlers<OptimizeConfig, OptimizeView>;
