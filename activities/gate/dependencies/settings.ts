import { overlay, withTexts } from '../../git/commits.js';
import { fileAt } from '../../git/read.js';
import type { Suite } from '../suite.js';

export interface Range {
  base: string;
  head: string;
}

/** Head with these files as base has them, but for the dependencies in a file of runner settings. */
export async function withOldSettings(
  suite: Suite,
  { base, head }: Range,
  paths: string[],
): Promise<string> {
  const texts: Record<string, string> = {};
  for (const path of paths) {
    const merged = await mergedManifest(suite, { base, head }, path);
    if (merged) texts[path] = merged.text;
  }
  const others = paths.filter((path) => !(path in texts));
  return withTexts(suite.project, await overlay(suite.project, head, base, others), texts);
}

/** Null if the file is no manifest, or base's version of it will do. */
export async function mergedManifest(
  { project, environments, tools }: Suite,
  { base, head }: Range,
  path: string,
): Promise<{ text: string; isHeads: boolean } | null> {
  const file = environments.manifestName(path);
  const changed = file && (await fileAt(project, head, path));
  if (!file || !changed) return null;
  const old = (await fileAt(project, base, path)) ?? '';
  const text = tools.installer?.withDependencies(file, old, changed) ?? old;
  return text === old ? null : { text, isHeads: text === changed };
}
