import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { callsIn, is, isImported, resolve } from './code.js';
import { type ChangedCode, type Finding, introduced } from './findings.js';

const KINDS = {
  network: 'uses the network',
  subprocess: 'starts a process',
  evaluation: 'runs data as code',
};

/** A function may be handed to another that calls it, as in `promisify(exec)`. */
function importsAmong(file: ParsedFile, args: SyntaxNode[]) {
  const imported = args.filter(
    (node) => is(file, node, 'name', 'member') && isImported(file, node),
  );
  return imported.map((node) => ({ node, name: resolve(file, node) }));
}

/** Calls of a kind that their module did not make before. */
export function newReach(source: ChangedCode[]): Finding[] {
  return (Object.keys(KINDS) as (keyof typeof KINDS)[]).flatMap((kind) => {
    const reaching = (file: ParsedFile): Finding[] =>
      callsIn(file, file.root)
        .flatMap((call) => [call, ...importsAmong(file, call.args)])
        .filter(({ name }) => file.language.constructs.names[kind].test(name))
        .map(({ node, name }) => ({ file, node, why: `${KINDS[kind]}, through ${name}` }));

    return introduced(source, reaching).filter(({ file }) => {
      const before = source.find(({ path }) => path === file.path)?.before;
      return !before || reaching(before).length === 0;
    });
  });
}
