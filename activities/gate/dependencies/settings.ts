import { overlay, withTexts } from '../../git/commits.js';
import { fileAt } from '../../git/read.js';
import type { Installer } from '../runners/runner.js';
import type { CombinedSuite } from '../suites/combined.js';

export interface Range {
  base: string;
  head: string;
}

/** The installers that read this file, each with the name that it knows the file by. */
export function installersOf(
  { all }: CombinedSuite,
  path: string,
): { installer: Installer; file: string }[] {
  return all.flatMap(({ tools: { installer }, environments }) => {
    const file = environments.manifestName(path);
    return installer && file ? { installer, file } : [];
  });
}

/** Head with these files as base has them, but for the dependencies in a file of runner settings. */
export async function withOldSettings(
  suite: CombinedSuite,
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
  suite: CombinedSuite,
  { base, head }: Range,
  path: string,
): Promise<{ text: string; isHeads: boolean } | null> {
  const [reader] = installersOf(suite, path);
  const changed = reader && (await fileAt(suite.project, head, path));
  if (!reader || !changed) return null;
  const old = (await fileAt(suite.project, base, path)) ?? '';
  const text = reader.installer.withDependencies(reader.file, old, changed);
  return text === old ? null : { text, isHeads: text === changed };
}

/** What a manifest offered to the package's users, and no longer does. */
export async function lostInterface(
  suite: CombinedSuite,
  { base, head }: Range,
  path: string,
): Promise<string[]> {
  const [reader] = installersOf(suite, path);
  if (!reader?.installer.lostInterface) return [];
  const old = (await fileAt(suite.project, base, path)) ?? '';
  const changed = (await fileAt(suite.project, head, path)) ?? '';
  return reader.installer
    .lostInterface(reader.file, old, changed)
    .map((was) => `${path} had ${was}`);
}
