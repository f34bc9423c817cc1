import { unmatched } from '../../../../rules/gate/analysis.js';
import { isTitle } from '../../../../rules/gate/title-names.js';
import { type Comparison, placeOf, type Unit } from './compare.js';
import { asWritten, formOf, headerOf, type Spelling } from './forms.js';
import { headerPartsOf, lineage, type Module, type Statement } from './module.js';

/** The last names of the functions that a statement's header calls. */
function callsOf(statement: Statement): string[] {
  const { constructs } = statement.module.language;
  return headerPartsOf(statement)
    .flatMap((part) => constructs.call(part) ?? [])
    .map(({ callee }) => constructs.chain(callee).at(-1) ?? '');
}

function isOrCalls(
  statement: Statement,
  type: 'assert' | 'return',
  calls: 'asserts' | 'skips',
): boolean {
  const { constructs, testing } = statement.module.language;
  if (testing.effectOf) return testing.effectOf(statement.node) === calls;
  const { types, names } = constructs;
  return (
    types[type].includes(statement.node.type) ||
    callsOf(statement).some((name) => names[calls]?.test(name))
  );
}

const asserts = (statement: Statement): boolean => isOrCalls(statement, 'assert', 'asserts');
const leavesEarly = (statement: Statement): boolean => isOrCalls(statement, 'return', 'skips');

/** The functions that assert, so that to call one is to assert. */
function checkersIn(modules: Module[]): Set<string> {
  const names = modules.flatMap(({ statements, language }) =>
    statements
      .filter(asserts)
      .flatMap(
        (statement) =>
          lineage(statement.function)
            .map(({ node }) => language.defines(node))
            .find((defined) => defined?.kind === 'function')?.name ?? [],
      )
      .filter((name) => !language.testing.isTestName(name)),
  );
  return new Set(names);
}

/** Leaves out a test that a later one of the same name hides. A title may be used twice. */
function visible(statements: Statement[]): Statement[] {
  const heads = statements.filter(
    ({ definition, module }) =>
      definition?.body &&
      module.language.testing.isTestName(definition.name) &&
      !isTitle(definition.name),
  );
  const hidden = heads.filter((head, index) =>
    heads
      .slice(index + 1)
      .some(({ parent, label }) => parent === head.parent && label === head.label),
  );
  return statements.filter((one) => !lineage(one).some((around) => hidden.includes(around)));
}

/** Each claim with the blocks and conditions around it. */
function claimsOf(statement: Statement, spell: Spelling): { made: string[]; implied: string[] } {
  const { node, module } = statement;
  const conditions = lineage(statement.parent)
    .filter((around) => around.node.field('condition'))
    .map((around) => headerOf(around, spell));
  const placed = (claim: string): string => `${placeOf(statement, spell)} ${conditions} ${claim}`;
  const { made, implied } = module.language.testing.claims(node, (part) =>
    formOf(part, module, spell),
  );
  return { made: made.map(placed), implied: implied.map(placed) };
}

function lostIn(
  unit: Unit,
  assertions: Statement[],
  spelling: (module: Module) => Spelling,
): Statement[] {
  const exits = unit.added.filter(leavesEarly);
  const isBehindExit = (one: Statement): boolean =>
    exits.some(
      (exit) => exit.function && exit.function === one.function && exit.node.start < one.node.start,
    );
  const kept = visible(unit.after)
    .filter((one) => !isBehindExit(one))
    .flatMap((one) => Object.values(claimsOf(one, spelling(one.module))).flat());
  const made = assertions.flatMap((statement) =>
    claimsOf(statement, spelling(statement.module)).made.map((claim) => ({ statement, claim })),
  );
  const claims = made.map(({ claim }) => claim);
  return unmatched(claims, kept).flatMap((index) => made[index]?.statement ?? []);
}

/** Old assertions that no new one equals or implies, or that are now behind an early exit. */
export function lostAssertions(
  { before, units, spelling }: Comparison,
  mayAssert: (module: Module) => boolean,
): Statement[] {
  const asserting = before.filter(mayAssert);
  const checkers = checkersIn(asserting);
  const isAssertion = (one: Statement): boolean =>
    asserting.includes(one.module) &&
    (asserts(one) || callsOf(one).some((name) => checkers.has(name)));

  return units.flatMap((unit) => {
    const assertions = visible(unit.before).filter(isAssertion);
    if (assertions.length === 0) return [];
    const asMeant = new Set(lostIn(unit, assertions, spelling));
    return [...new Set(lostIn(unit, assertions, () => asWritten))].filter((one) =>
      asMeant.has(one),
    );
  });
}
