// Assertions, in a form that tells when a new one says at least as much as an old one.
import type { Claims, Testing } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { type Matched, matched } from './matchers.js';
import { call, inner, isFunction, keyOf, linkBefore } from './nodes.js';
import { partsOf } from './structure.js';

type Form = (node: SyntaxNode) => string;

/** Each implies those after it. */
const EQUALITIES = ['same', 'strict', 'loose'];
const PRIMITIVE = /^(string|template_string|number|true|false|null|undefined)$/;

/** Spells `a.b` and `a[0]` in a way that can also be built from the form of `a`. */
function term(wrapped: SyntaxNode, form: Form): string {
  const node = inner(wrapped);
  const [object, index] = [node.field('object'), node.field('index')];
  if (object)
    return `${term(object, form)}.${index ? form(index).replaceAll('"', '') : keyOf(node)}`;
  // The callbacks of an assertion are part of what it says.
  const bodies = partsOf(node).flatMap((part) => (isFunction(part) && part.field('body')) || []);
  return [node, ...bodies].map(form).join(' ');
}

function equalities(from: string, subject: string, value: string): string[] {
  return EQUALITIES.slice(EQUALITIES.indexOf(from)).map(
    (kind) => `${kind} ${[subject, value].sort()}`,
  );
}

/** What follows if something equals a value that is written out. */
function knownOf(kind: string, subject: string, wrapped: SyntaxNode, form: Form): string[] {
  const value = inner(wrapped);
  const isPrimitive = PRIMITIVE.test(value.type);
  const known = equalities(isPrimitive ? 'same' : kind, subject, term(value, form));
  if (!isPrimitive && !/^(object|array)$/.test(value.type)) return known;
  if (!/^(null|undefined)$/.test(value.type)) known.push(`exists ${subject}`);
  if (!/^(null|undefined|false|0|\W\W)$/.test(value.text) || !isPrimitive)
    known.push(`true ${subject}`);
  if (isPrimitive || value.children.some(({ type }) => type === 'spread_element')) return known;

  const isList = value.type === 'array';
  const items = value.children.flatMap((item, at) =>
    knownOf(kind, `${subject}.${isList ? at : keyOf(item)}`, item.field('value') ?? item, form),
  );
  return [
    ...known,
    ...items,
    ...(isList ? equalities('same', `${subject}.length`, `${value.children.length}`) : []),
  ];
}

/** The request of a chain such as `request(app).get('/').expect(200)`, without what it expects. */
function requestOf(node: SyntaxNode, form: Form): string {
  const { kind, subject } = matched(node) ?? {};
  if (kind === 'response' && subject) return requestOf(subject, form);
  const [before, { args = [] } = {}] = [linkBefore(node), call(node) ?? undefined];
  return before
    ? `${requestOf(before, form)} ${node.field('property')?.text ?? args.map(form)}`
    : form(node);
}

function ofMatch(node: SyntaxNode, match: Matched, form: Form): Claims {
  const { kind, words, isNegated, subject = node, args } = match;
  const said = args.filter(({ text }) => text !== 'done').map((arg) => term(arg, form));
  if (kind === 'response') {
    const request = requestOf(node, form);
    return { made: [`${request} ${said}`], implied: [`${request} ${said[0]}`] };
  }
  if (kind === 'nothing') return { made: [words.join('.')], implied: [] };
  const [settled = ''] = words.filter((word) => /^(resolves|rejects|eventually)$/.test(word));
  const what = `${settled}${term(subject, form)}`;
  const [value] = args;

  const members = value?.type === 'object' ? value.children : [];
  if (!isNegated && /^(toMatchObject|like)$/.test(words.at(-1) ?? '') && members[0]) {
    const each = members.map((one) =>
      knownOf('loose', `${what}.${keyOf(one)}`, one.field('value') ?? one, form),
    );
    return {
      made: each.flatMap(([made]) => made ?? []),
      implied: each.flatMap(([, ...rest]) => rest),
    };
  }
  if (!isNegated && value && EQUALITIES.includes(kind)) {
    const coerces = kind === 'loose' && words[0] === 'equal';
    const [made = '', ...implied] = coerces
      ? equalities(kind, what, term(value, form))
      : knownOf(kind, what, value, form);
    return { made: [made], implied };
  }
  if (!isNegated && kind === 'length')
    return { made: equalities('same', `${what}.length`, `${said[0]}`).slice(0, 1), implied: [] };
  if (!isNegated && /^(true|exists)$/.test(kind) && !/true$/i.test(words.join()))
    return { made: [`${kind} ${what}`], implied: [`exists ${what}`] };
  const name = kind === 'throws' ? `${isNegated} throws` : words.join('.');
  // To say with what it throws, or is called, is also to say that it does.
  const plain = kind === 'throws' ? name : /^toHaveBeenCalled(?=With|Once)/.exec(name)?.[0];
  return {
    made: [`${name} ${what} ${said}`],
    implied: plain && !isNegated ? [`${plain} ${what} `] : [],
  };
}

/** Whether it awaits or returns a promise that asserts. One that nothing waits for fails no test. */
export function waitsForAssertion(statement: SyntaxNode): boolean {
  return partsOf(statement).some(
    (part) => /^(await_expression|return_statement)$/.test(part.type) && part.walk().some(matched),
  );
}

export const claims: Testing['claims'] = (statement, form) => {
  const all = partsOf(statement).flatMap((node) => {
    const match = matched(node);
    return match ? ofMatch(node, match, form) : [];
  });
  if (waitsForAssertion(statement)) all.push({ made: ['waits'], implied: [] });
  if (all.length === 0) return { made: [form(statement)], implied: [] };
  return { made: all.flatMap(({ made }) => made), implied: all.flatMap(({ implied }) => implied) };
};
