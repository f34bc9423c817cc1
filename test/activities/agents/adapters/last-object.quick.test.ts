import fc from 'fast-check';
import { expect, it } from 'vitest';
import { lastObject } from '../../../../activities/agents/adapters/last-object.js';
import { nestsTooDeep } from '../../../../schemas/validate.js';

it.each([
  ['{"a": 1}\n{"a": 2}\n', { a: 2 }],
  ['Here:\n```json\n{\r\n "a": {"b": "}"}\r\n}\n```\nDone {ok}.', { a: { b: '}' } }],
  ['a stray " and { before {"a": "\\\\"}', { a: '\\' }],
  ["{'python': 'repr'}", null],
  ['}', null],
  ['', null],
])('reads %j as %j', (text, object) => {
  expect(lastObject(text)).toEqual(object);
});

it('finds any object, after any text and before any without a brace', () => {
  const objects = fc.dictionary(fc.string(), fc.jsonValue());
  const property = fc.property(fc.string(), objects, fc.string(), (before, object, after) => {
    const json = JSON.stringify(object, null, before.length % 3);
    expect(lastObject(before + json + after.replaceAll('}', ''))).toEqual(JSON.parse(json));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it('gives an object nested past any stack in a form that can be stored, and is still refused', () => {
  const object = lastObject(`{"x": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`);

  expect(nestsTooDeep(JSON.parse(JSON.stringify(object)))).toBe(true);
});
