import type { Static, TSchema } from '@sinclair/typebox';
import { Ajv, type ErrorObject } from 'ajv';
import { closest } from 'fastest-levenshtein';

export type Validated<T> = { valid: true; value: T } | { valid: false; problems: string[] };

export interface SchemaProblem {
  path: string[];
  /** The JSON Schema keyword that the value breaks, such as `required` or `type`. */
  keyword?: string;
  message: string;
}

const DEEPEST = 64;
export const TOO_DEEP = `is nested more than ${DEEPEST} levels deep`;

const ajv = new Ajv({
  allErrors: true,
  // The schemas are cih's own, and to check them would slow the start of every command.
  validateSchema: false,
  useDefaults: true,
  allowUnionTypes: true,
  verbose: true,
});
// For keys and words that users have reason to try, why each is not taken.
ajv.addKeyword('refused');

export function nestsTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth >= DEEPEST || Object.values(value).some((part) => nestsTooDeep(part, depth + 1));
}

function whyRefused(word: string, { parentSchema }: ErrorObject): string {
  const refused: Record<string, string> = parentSchema?.refused ?? {};
  return Object.hasOwn(refused, word) ? `: ${refused[word]}` : '';
}

function aboutUnknown(key: string, error: ErrorObject): string {
  const { parentSchema, data } = error;
  const typed = key.trim().toLowerCase().slice(0, 80);
  const known = Object.keys(parentSchema?.properties ?? {});
  const why = whyRefused(typed, error);
  if (why || known.length === 0) return `is not a known key${why}`;

  const nearest = closest(typed, known);
  return nearest.toLowerCase() === typed && Object.hasOwn(data as object, nearest)
    ? `repeats the key ${nearest}; keep one of them`
    : `is not a known key (the nearest is ${nearest})`;
}

function describe(error: ErrorObject): SchemaProblem {
  const path = error.instancePath.split('/').slice(1);
  const problem = (at: string[], cause: string): SchemaProblem => ({
    path: at,
    keyword: error.keyword,
    message: `${at.join('.').slice(0, 200) || 'the value'} ${cause}`,
  });
  const got = () =>
    typeof error.data === 'number' ? error.data : JSON.stringify(error.data)?.slice(0, 80);

  switch (error.keyword) {
    case 'required':
      return problem([...path, error.params.missingProperty], 'is missing');
    case 'additionalProperties': {
      const key = String(error.params.additionalProperty);
      return problem([...path, key], aboutUnknown(key, error));
    }
    case 'enum': {
      const words = (error.params.allowedValues as unknown[]).filter((word) => word !== null);
      const why = typeof error.data === 'string' ? whyRefused(error.data.toLowerCase(), error) : '';
      return problem(path, `must be one of ${words.join(', ')}, got ${got()}${why}`);
    }
    default:
      return problem(path, `${error.message?.replace(',null', '')}, got ${got()}`);
  }
}

/** As `check`, and each problem says where in the value it lies. */
export function checkWithPaths<Schema extends TSchema>(
  schema: Schema,
  input: unknown,
): { valid: true; value: Static<Schema> } | { valid: false; faults: SchemaProblem[] } {
  if (nestsTooDeep(input)) {
    return { valid: false, faults: [{ path: [], message: `the value ${TOO_DEEP}` }] };
  }
  const value = structuredClone(input);
  const validate = ajv.compile(schema);
  if (validate(value)) return { valid: true, value };

  const faults = (validate.errors ?? []).map(describe);
  return { valid: false, faults: [...new Map(faults.map((f) => [f.message, f])).values()] };
}

/** Checks a value against a schema, and returns a copy with the defaults filled in. */
export function check<Schema extends TSchema>(
  schema: Schema,
  input: unknown,
): Validated<Static<Schema>> {
  const result = checkWithPaths(schema, input);
  return result.valid ? result : { valid: false, problems: result.faults.map((f) => f.message) };
}
