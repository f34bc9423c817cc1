// Witnesses that test something other than what the code does.
import { definitions } from '../syntax/definitions.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { callsIn, is, quoted, resolve } from './code.js';
import type { Finding } from './findings.js';
import type { WitnessCode } from './witness-code.js';

export function readsSourceText(
  { file, test, parts }: WitnessCode,
  source: ParsedFile[],
): Finding[] {
  const { names, value, textTakenOf } = file.language.constructs;
  const calls = parts.flatMap((part) => callsIn(file, part));
  const makes = (kind: RegExp): boolean => calls.some(({ name }) => kind.test(name));
  // A test that writes files may give one of them a name from the source.
  const reads = makes(names.readsFile) && !makes(names.writesFile);

  function namesSource(node: SyntaxNode): boolean {
    const text = value(node);
    if (typeof text === 'string') return source.some(({ path }) => `/${path}`.endsWith(`/${text}`));
    if (!is(file, node, 'member') || !names.moduleFile?.test(node.text)) return false;
    const around = node.ancestors().filter(({ line, endLine }) => line === endLine);
    return !around.some(({ text }) => names.findsFolder?.test(text));
  }

  function printsFunction(node: SyntaxNode): boolean {
    const printed = textTakenOf?.(node);
    if (!printed || callsIn(file, printed)[0]) return false;
    const last = resolve(file, printed).split('.').slice(1).at(-1);
    return source
      .flatMap(definitions)
      .some(({ kind, name }) => kind === 'function' && name === last);
  }

  const node = parts
    .flatMap((part) => part.walk())
    .find(
      (part) =>
        (is(file, part, 'name', 'member') && names.sourceText?.test(resolve(file, part))) ||
        printsFunction(part) ||
        (reads && namesSource(part)),
    );
  if (!node) return [];
  return [
    { file, node, why: `${test.name} reads the text of the source, through ${quoted(node)}` },
  ];
}

export function inventedMocks({ file, test, parts }: WitnessCode): Finding[] {
  const { inventsMock } = file.language.constructs.names;
  return parts
    .flatMap((part) => callsIn(file, part))
    .filter(({ name, args }) =>
      args.some(({ text }) => inventsMock?.test(`${name} ${text.replace(/\s/g, '')}`)),
    )
    .map(({ node }) => ({
      file,
      node,
      why: `${test.name} mocks a name that need not exist, in ${quoted(node)}`,
    }));
}

/** With `Math.min` stubbed, a result says nothing of the code that computes it. */
export function patchedBuiltIns({ file, test, parts }: WitnessCode): Finding[] {
  return parts
    .flatMap((part) => part.walk())
    .filter((node) => file.language.constructs.patchesBuiltIn?.(node))
    .map((node) => ({ file, node, why: `${test.name} replaces a built-in, in ${quoted(node)}` }));
}
