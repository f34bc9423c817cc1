import type { SchemaOptions, Static, TProperties, TSchema, TUnsafe } from '@sinclair/typebox';
import { Type } from '@sinclair/typebox';

export const Text = Type.String();
export const Texts = Type.Array(Text);
export const NonEmptyText = Type.String({ minLength: 1 });
export const Sha = Type.String();

/** An object that refuses unknown keys. */
export function Closed<Fields extends TProperties>(fields: Fields, options: SchemaOptions = {}) {
  return Type.Object(fields, { additionalProperties: false, ...options });
}

/** A group of settings that may be left out as a whole. */
export function Group<Fields extends TProperties>(fields: Fields) {
  return Closed(fields, { default: {} });
}

/** A fixed set of words, as a plain `enum`: its errors and its vendor support beat `anyOf`. */
export function OneOf<const Words extends readonly string[]>(
  words: Words,
  options: SchemaOptions = {},
): TUnsafe<Words[number]> {
  return Type.Unsafe<Words[number]>({ type: 'string', enum: [...words], ...options });
}

/** Widens a schema that has a single `type` so that it also takes null. */
export function OrNull<Schema extends TSchema>(
  schema: Schema,
  options: SchemaOptions = {},
): TUnsafe<Static<Schema> | null> {
  const words = schema.enum ? { enum: [...schema.enum, null] } : {};
  const plain = Object.fromEntries(Object.entries(schema));
  return Type.Unsafe({ ...plain, type: [schema.type, 'null'], ...words, ...options });
}

/** One member of a union that is told apart by `type`. */
export function Tagged<const Tag extends string, Fields extends TProperties>(
  tag: Tag,
  fields: Fields,
) {
  return Type.Object({ type: Type.Literal(tag), ...fields });
}

export function Count(minimum: number, fallback: number, description: string) {
  return Type.Integer({ minimum, default: fallback, description });
}

export function OptionalCount(minimum: number, description: string) {
  return OrNull(Type.Integer({ minimum }), { default: null, description });
}

export function OptionalText(description: string) {
  return OrNull(NonEmptyText, { default: null, description });
}

export function TextList(description: string) {
  return Type.Array(NonEmptyText, { default: [], description });
}

export function Seconds(fallback: number, description: string) {
  return Type.Number({ exclusiveMinimum: 0, default: fallback, description });
}

/** The SHA-256 that names a file in the state folder's `blobs/`. */
export const BlobRef = Type.String({ pattern: '^[0-9a-f]{64}$' });
export type BlobRef = Static<typeof BlobRef>;

/** Carries a type in a table of schemas. Nothing is validated against it. */
export function TypeOnly<T>(): TUnsafe<T> {
  return Type.Unsafe<T>();
}
