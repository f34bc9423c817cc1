import type { ChangedCode, ChangeToRead } from '../../../../activities/gate/reading/findings.js';
import { sourceFlags, witnessFlags } from '../../../../activities/gate/reading/flags.js';
import { analyzeChange } from '../../../../activities/gate/syntax/changes/analyze.js';
import {
  differingParts,
  partOf,
  textOfPart,
} from '../../../../activities/gate/syntax/inline-tests.js';
import { type ParsedFile, parse } from '../../../../activities/gate/syntax/parse.js';
import type { ChangeAnalysis, FileRevision } from '../../../../rules/gate/analysis.js';
import { type Files, treeOf } from './analyzed.js';

export const CART = 'src/cart.rs';

/** A small library, with inline tests, a doctest and an integration test. */
export const CRATE: Files = {
  'Cargo.toml': '[package]\nname = "tiny-shop"\nversion = "0.1.0"\nedition = "2021"\n',
  'src/lib.rs':
    '#![forbid(unsafe_code)]\n#![deny(warnings)]\npub mod cart;\nmod text;\npub use text::slug;\n',
  'src/text.rs': `pub fn slug(title: &str) -> String {
    title.to_lowercase().replace(' ', "-")
}

#[allow(dead_code)]
pub fn shout(title: &str) -> String {
    title.to_uppercase()
}
`,
  [CART]: `const FREE_FROM: u32 = 5000;

#[derive(Debug, Default)]
pub struct Cart {
    pub prices: Vec<u32>,
}

impl Cart {
    /// \`\`\`
    /// let cart = tiny_shop::cart::Cart { prices: vec![2, 3] };
    /// assert_eq!(cart.total(), 5);
    /// \`\`\`
    pub fn total(&self) -> u32 {
        sum(&self.prices)
    }
}

fn sum(prices: &[u32]) -> u32 {
    let all = prices.iter().sum();
    all
}

pub fn shipping(cents: u32) -> u32 {
    if cents >= FREE_FROM {
        return 0;
    }
    400
}

pub fn split(cents: u32, ways: u32) -> Vec<u32> {
    vec![cents / ways; ways as usize]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums() {
        assert_eq!(sum(&[1, 2]), 3);
    }

    #[test]
    fn splits() {
        assert_eq!(split(900, 3), vec![300, 300, 300]);
    }
}
`,
  'tests/text.rs': `use tiny_shop::slug;

#[test]
fn joins_words() {
    assert_eq!(slug("Red Hat"), "red-hat");
}
`,
};

export type Replacement = [path: string, old: string, next: string];

/** An empty `old` adds to the end of the file. */
export function withEdits(files: Files, ...edits: Replacement[]): Files {
  const result = { ...files };
  for (const [path, old, next] of edits) {
    const text = result[path] ?? '';
    if (!text.includes(old)) throw new Error(`${path} has no ${old}`);
    result[path] = old ? text.replaceAll(old, () => next) : text + next;
  }
  return result;
}

export function inlineTest(name: string, body: string): Replacement {
  const old = '    #[test]\n    fn splits';
  return [CART, old, `    #[test]\n    fn ${name}() {\n        ${body}\n    }\n\n${old}`];
}

export async function parsed(text: string, path = 'src/lib.rs'): Promise<ParsedFile> {
  const file = await parse(path, text);
  if (!file || file.errors.length > 0) throw new Error(`${path} does not parse:\n${text}`);
  return file;
}

const changedIn = (base: Files, head: Files): string[] =>
  Object.keys({ ...base, ...head }).filter((path) => base[path] !== head[path]);

export async function analyzedCrate(head: Files, base = CRATE): Promise<ChangeAnalysis> {
  const revisions: FileRevision[] = [];
  for (const path of changedIn(base, head)) {
    const [before = null, after = null] = [base[path], head[path]];
    const [old, now] = [await parsed(before ?? '', path), await parsed(after ?? '', path)];
    const differs = await differingParts(old, now);
    if (path.startsWith('tests/')) revisions.push({ path, isTest: true, before, after });
    else
      for (const part of (['source', 'test'] as const).filter((one) => differs[one])) {
        const texts = {
          before: before && textOfPart(old, part),
          after: after && textOfPart(now, part),
        };
        revisions.push({ path, part, isTest: part === 'test', ...texts });
      }
  }
  return analyzeChange(revisions, [], { base: treeOf(base), head: treeOf(head) });
}

export async function readCrate(head: Files, base = CRATE): Promise<ChangeToRead> {
  const read = async (files: Files, path: string) =>
    path in files ? parse(path, files[path] ?? '') : null;
  const source: ChangedCode[] = [];
  const tests: ParsedFile[] = [];
  for (const path of changedIn(base, head)) {
    const [before, after] = [await read(base, path), await read(head, path)];
    if (after) tests.push(await partOf(after, 'test'));
    if (path.startsWith('tests/')) continue;
    source.push({
      path,
      before: before && (await partOf(before, 'source')),
      after: after && (await partOf(after, 'source')),
    });
  }
  return { source, tests, tree: { paths: Object.keys(head), read: (path) => read(head, path) } };
}

/** The ids of what reading finds. The witness, if there is one, is the inline test `fresh`. */
export async function flagsFor(...edits: Replacement[]): Promise<string[]> {
  const change = await readCrate(withEdits(CRATE, ...edits));
  const file = change.tests.find(({ path }) => path === CART) ?? null;
  const witness = { id: `${CART}::tests::fresh`, file, failedOnAssertion: false };
  return [...(await sourceFlags(change)), ...witnessFlags(change, [witness])].map(({ id }) => id);
}
