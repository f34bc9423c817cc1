import { Type } from '@sinclair/typebox';
import { OneOf, OrNull, Text, Texts } from '../parts.js';
import { Evidence, Flag, Proof } from '../verdict.js';
import { Audit, Charter, Plan } from './answers.js';
import { Deferral } from './events.js';
import { Ledger } from './ledger.js';

const Yes = Type.Boolean();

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

export const IMPROVE_FILES = {
  ledger: Ledger,
  audit: Type.Object({ ...Audit.properties, failure: Type.Optional(Text) }),
  teams: Type.Object({
    charters: Type.Array(Charter),
    results: Type.Array(TeamResult),
    deferred: Type.Array(Deferral),
    dry: Yes,
  }),
  plan: Plan,
  execution: Type.Object({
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
  exec_review: Type.Object({ passed: Yes, reason: Text }),
  attempts: Type.Object({ attempts: Type.Array(Attempt) }),
};
