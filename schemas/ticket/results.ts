import type { Unrunnable } from '../verdict.js';

export type CompileResult =
  /** With `oldErrors` it fails as the base does, and that is the start of its output. */
  { kind: 'passed'; oldErrors?: string } | { kind: 'failed'; errors: string } | Unrunnable;

interface AppliedFile {
  path: string;
  status: 'added' | 'modified' | 'deleted';
  mode: string;
}

export type ApplyResult =
  | { kind: 'applied'; files: AppliedFile[] }
  /** The checkout holds none of the change. The reason names the paths. */
  | { kind: 'conflict'; paths: string[]; reason: string };
