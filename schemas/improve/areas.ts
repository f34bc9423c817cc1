import { type Static, Type } from '@sinclair/typebox';
import { BlobRef } from '../parts.js';

/** A source file, or one definition of a file that is too long for an area. */
export interface Piece {
  path: string;
  lines: number;
  /** A hash of its text. */
  form: string;
  /** `from` is its first line, counted from 1. */
  definition?: { name: string; from: number };
}

/** Related source that one audit can read closely. */
export interface Area {
  name: string;
  pieces: Piece[];
  tests: string[];
}

/** What the audits of this run and of those before it have read. */
export interface AuditRecord {
  /** For each file or definition, the forms in which it was audited. */
  forms: Record<string, string[]>;
  /** The commit that the run before this one started from. */
  lastBase: string | null;
}

/** `changed` has been audited, but not as it is now, or not with the present brief. */
export type AreaState = 'audited' | 'changed' | 'unread';

/** An area as the report shows it. */
export interface MappedArea {
  name: string;
  lines: number;
  state: AreaState;
  inFocus: boolean;
}

export const AreaCount = Type.Object({
  areas: Type.Integer({ description: 'how many have been audited in their present form' }),
  total: Type.Integer(),
  never_read: Type.Integer({ description: 'how many have not been audited in any form' }),
  left_in_focus: Type.Integer({ description: 'how many within the focus are still to be audited' }),
  map: BlobRef,
});
export type AreaCount = Static<typeof AreaCount>;

export type SignalKind =
  | 'failing_test'
  | 'changed_since_last_run'
  | 'many_fixes'
  | 'untested'
  | 'flaky_test'
  | 'check'
  | 'warning'
  | 'changes_often';

/** Something that the harness measured about a file. */
export interface Signal {
  kind: SignalKind;
  /** Empty if it concerns no file of the repo. */
  path: string;
  detail: string;
  /** How much there is of it, to compare with others of its kind. */
  amount: number;
  lines?: number[];
}

/** What one audit is given. */
export interface AuditScope {
  /** Null if it covers the whole repo. */
  area: Area | null;
  /** Its files that an earlier audit has read as they are now. */
  known: string[];
  /** How many areas the repo has. */
  total: number;
  signals: Signal[];
  /** A hash of what the user asked for; see `rules/areas/record.ts`. */
  request: string;
}
