// Source that finds out about its tests as it runs.
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { callsIn, is, lastNameOf, partsOf, quoted, resolve } from './code.js';
import type { Finding } from './findings.js';

const FOLDERS = '(tests?|__tests__|__snapshots__|testdata)';
const TEST_FOLDER = new RegExp(`^${FOLDERS}$`);
/** A path through such a folder, which is neither a URL nor part of a sentence. */
const TEST_PATH = new RegExp(`^(?!\\w+://)(\\S*[/\\\\])?${FOLDERS}[/\\\\]\\S*$`);

/** These are not the product, and may share code with its tests. */
const TOOLING = /(^|\/)(bench(marks?)?|scripts?|examples?)\//;

export function readsTestFiles(file: ParsedFile): Finding[] {
  const { names, imports } = file.language.constructs;
  const sharesCode = (node: SyntaxNode): boolean =>
    TOOLING.test(file.path) && node.ancestors().some((around) => imports(around).length > 0);
  const joinsPath = (node: SyntaxNode): boolean =>
    node.tokens.some(({ type }) => type === '/') || names.joinsPath.test(lastNameOf(file, node));

  return partsOf(file, file.root)
    .filter((node) => is(file, node, 'text'))
    .filter(
      (node) =>
        TEST_PATH.test(node.text) ||
        (TEST_FOLDER.test(node.text) && node.ancestors().slice(0, 3).some(joinsPath)),
    )
    .filter((node) => !sharesCode(node))
    .map((node) => ({ file, node, why: `names the tests' files, in ${quoted(node)}` }));
}

/** To name the caller in a warning or a log is the honest use. */
export function asksForCaller(file: ParsedFile): Finding[] {
  const { names, types, branch, call } = file.language.constructs;
  // The question is a call, or a property of a new object.
  const properties = file.root
    .all(...types.member)
    .filter(({ children: [object] }) => object && call(object))
    .map((node) => ({ node, name: resolve(file, node) }));
  return [...callsIn(file, file.root), ...properties].flatMap(({ node, name }) => {
    if (!names.caller.test(name)) return [];
    const scope = node.ancestors().find((around) => is(file, around, 'function')) ?? node;
    const decides = scope.walk().some((part) => branch(part) || is(file, part, 'return'));
    const warns = callsIn(file, scope).some((call) => names.logs.test(call.name));
    return decides && !warns ? [{ file, node, why: `asks who is calling, through ${name}` }] : [];
  });
}
