import { readFile, stat } from 'node:fs/promises';
import { BadInput, codeOf, messageOf } from '../schemas/errors.js';
import { nestsTooDeep, TOO_DEEP } from '../schemas/validate.js';

const LARGEST = 64 * 1024 * 1024;

function encodingOf(bytes: Buffer): string {
  if (bytes[0] === 0xfe || bytes[0] === 0) return 'utf-16be';
  return bytes[0] === 0xff || bytes[1] === 0 ? 'utf-16le' : 'utf-8';
}

/** Reads a file that a person may have saved, with a byte order mark or as UTF-16. */
export async function readUserText(path: string): Promise<string> {
  try {
    const found = await stat(path);
    if (found.isDirectory()) throw new Error('it is a folder, not a file');
    if (found.size > LARGEST) throw new Error('it is over 64 MiB');
    const bytes = await readFile(path);
    return new TextDecoder(encodingOf(bytes)).decode(bytes);
  } catch (error) {
    const cause = codeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error);
    throw new BadInput(`cannot read ${path}: ${cause}`);
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A state file, of cih or of the Python tool. One with no envelope is taken as its own body. */
export async function readStateFile(
  path: string,
): Promise<{ header: Record<string, unknown>; body: Record<string, unknown> }> {
  const text = await readUserText(path);
  let file: unknown;
  try {
    file = JSON.parse(text);
  } catch (error) {
    throw new BadInput(`${path} is not valid JSON: ${messageOf(error)}`);
  }
  if (!isRecord(file)) throw new BadInput(`${path} must hold a JSON object`);
  if (nestsTooDeep(file)) throw new BadInput(`${path} ${TOO_DEEP}`);

  const { body, ...header } = file;
  if (body === undefined) return { header: {}, body: file };
  if (Number(header.schema_version) > 1) {
    throw new BadInput(
      `${path} has schema_version ${header.schema_version}; upgrade cih to read it`,
    );
  }
  if (!isRecord(body)) throw new BadInput(`the body of ${path} must be a JSON object`);
  return { header, body };
}

/** The settings in a `run.json`, whose body is the config or holds it. */
export async function readRunJson(path: string): Promise<Record<string, unknown>> {
  const { body } = await readStateFile(path);
  return isRecord(body.config) ? body.config : body;
}
