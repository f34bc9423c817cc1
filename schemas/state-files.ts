import { type Static, type TSchema, Type } from '@sinclair/typebox';
import { Audit, Charter, Plan, Research } from './answers.js';
import { Deferral, StoppedReason } from './events.js';
import { JobConfig } from './job.js';
import { Ledger } from './ledger.js';
import { Champion, Judgement, Submission } from './optimize/events.js';
import { OneOf, OrNull, Texts } from './parts.js';
import { Proposal } from './ticket/events.js';
import { Evidence, Flag, Proof } from './verdict.js';

const Text = Type.String();
const Yes = Type.Boolean();

const StateFileHeader = Type.Object({
  schema_version: Type.Literal(1),
  run_id: Text,
  iteration_id: OrNull(Text),
  team_id: OrNull(Text),
  attempt_id: OrNull(Text),
  status: Text,
  owner: Text,
  created_at: Text,
  updated_at: Text,
});
export type StateFileHeader = Static<typeof StateFileHeader>;

function File<Body extends TSchema>(body: Body) {
  return Type.Object({ ...StateFileHeader.properties, body });
}

const TeamResult = Type.Object({
  team_id: Text,
  passed: Yes,
  reason: Text,
  merged: Yes,
  rejected: Yes,
});

const Commit = Type.Object({
  task: Text,
  red_sha: OrNull(Text),
  green_sha: Text,
  test_command: Text,
  declared_test_paths: Texts,
});

const Attempt = Type.Object({
  attempt_id: Text,
  kind: OneOf(['plan', 'execution']),
  at: Text,
  commit: OrNull(Text),
  refused_by: OrNull(Text),
  feedback: Text,
});

/** The canonical JSON files, by name. */
export const stateFileSchemas = {
  run: File(
    Type.Object({
      config: JobConfig,
      summary: Type.Object({
        iterations_run: Type.Integer(),
        stopped_reason: OrNull(StoppedReason),
      }),
    }),
  ),
  ledger: File(Ledger),
  audit: File(Type.Object({ ...Audit.properties, failure: Type.Optional(Text) })),
  teams: File(
    Type.Object({
      charters: Type.Array(Charter),
      results: Type.Array(TeamResult),
      deferred: Type.Array(Deferral),
      dry: Yes,
    }),
  ),
  plan: File(Plan),
  execution: File(
    Type.Object({
      branch: Type.String({
        description: "the ref in the private clone that keeps the team's work",
      }),
      head_sha: OrNull(Text),
      commits: Type.Array(Commit),
      proof: Proof,
      proven: Yes,
      flags: Type.Array(Flag),
      evidence: OrNull(Evidence),
    }),
  ),
  exec_review: File(Type.Object({ passed: Yes, reason: Text })),
  attempts: File(Type.Object({ attempts: Type.Array(Attempt) })),
  champion: File(Type.Object({ baseline: Champion, champion: Champion })),
  candidates: File(
    Type.Object({
      candidates: Type.Array(
        Type.Object({ coder: Text, ...Submission.properties, ...Judgement.properties }),
      ),
    }),
  ),
  research: File(Research),
  proposal: File(Proposal),
};

export type StateFileName = keyof typeof stateFileSchemas;
export type BodyOf<Name extends StateFileName> = Static<(typeof stateFileSchemas)[Name]>['body'];
