import { type Edit, edited } from './edit.js';
import type { ParsedFile } from './parse.js';

/** As `edited`, but what the edits leave unused does not stop the file from compiling. */
export function rewritten({ text, root, language }: ParsedFile, edits: Edit[]): string {
  return edited(text, [...edits, ...(language.leftovers?.repairs(root, edits) ?? [])]);
}
