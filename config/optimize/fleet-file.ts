import { stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { innerPath, isOfCandidate } from '../../rules/optimize/paths.js';
import type { Path } from '../../schemas/coerce.js';
import { BadInput, messageOf } from '../../schemas/errors.js';
import { type Coder, Fleet, type ScriptSource } from '../../schemas/optimize/fleet.js';
import { candidatePaths, type Problem } from '../../schemas/optimize/problem.js';
import { homeFolder, realPath } from '../../system/paths.js';
import { isRecord, readUserJson } from '../user-file.js';
import { faultyFile, type LineProblem, readYamlFile } from '../user-yaml.js';
import { commandToRun } from './coder-command.js';
import { readProblem } from './problem-file.js';

export interface FleetFiles {
  /** Its `problem` is the problem's folder, and each `script` is absolute. */
  fleet: Fleet;
  problem: Problem;
  problemDir: string;
}

/** An id names folders and refs. */
const SAFE_ID = /^(?!.*\.\.|.*\.$|.*\.lock$)\w[\w.-]{0,59}$/;

const entryAt = (path: string) => stat(path).catch(() => null);

function placesFor(fleetFile: string, typed: string): string[] {
  const path = typed.replace(/^~(?=\/)/, homeFolder());
  return [...new Set([resolve(dirname(fleetFile), path), resolve(path)])];
}

async function firstFile(paths: string[]): Promise<string | null> {
  for (const path of paths) if ((await entryAt(path))?.isFile()) return path;
  return null;
}

function isSource(source: unknown): source is ScriptSource {
  const texts = isRecord(source) ? Object.values(source) : [source];
  return texts.length > 0 && texts.every((text) => typeof text === 'string');
}

/** The sources that a scripted coder plays, one in each iteration. */
export async function readScript(path: string): Promise<ScriptSource[]> {
  const sources = await readUserJson(path);
  if (!Array.isArray(sources) || sources.length === 0) {
    throw new BadInput(`${path} must hold a JSON list of one or more sources`);
  }
  return sources.map((source: unknown, index) => {
    const fault = (cause: string) => new BadInput(`source ${index + 1} of ${path} ${cause}`);
    if (!isSource(source)) throw fault('must be text, or an object of path to text');
    if (typeof source === 'string') return source;

    const files = Object.entries(source).map(([typed, content]) => {
      const inner = innerPath(typed);
      if (inner === null) throw fault(`writes ${typed}, which is not inside the problem's folder`);
      return [inner, content];
    });
    return Object.fromEntries(files);
  });
}

async function assertPlayable(script: string, problem: Problem, folder: string): Promise<void> {
  const [first = ''] = candidatePaths(problem);
  const isFolder = (await entryAt(join(folder, first)))?.isDirectory();
  for (const [index, source] of (await readScript(script)).entries()) {
    const which = `source ${index + 1} of ${script}`;
    if (typeof source === 'string' && isFolder) {
      throw new BadInput(`${which} is text, but ${first} is a folder; give path and text`);
    }
    const paths = typeof source === 'string' ? [first] : Object.keys(source);
    if (!paths.some((path) => isOfCandidate(problem, path))) {
      throw new BadInput(`${which} writes no file of the candidate, such as ${first}`);
    }
  }
}

function faultsOfCoder({ id, adapter, command, script }: Coder, earlier: Coder[]): string[][] {
  const faults: [boolean, string, string][] = [
    [!SAFE_ID.test(id), 'id', 'must be at most 60 letters, digits, dashes, dots or underscores'],
    [
      earlier.some((other) => other.id.toLowerCase() === id.toLowerCase()),
      'id',
      `${id} is taken by another coder; give each its own`,
    ],
    [adapter === 'cli_subprocess' && !command?.trim(), 'command', `is missing; ${adapter} runs it`],
    [adapter === 'scripted' && script === null, 'script', `is missing; ${adapter} plays it`],
  ];
  return faults.filter(([holds]) => holds).map(([, key, cause]) => [key, cause]);
}

/** Reads a `fleet.yaml` and all that it names. It starts nothing and writes nothing. */
export async function readFleet(path: string): Promise<FleetFiles> {
  const { value: fleet, lineOf } = await readYamlFile(path, Fleet);
  const problems: LineProblem[] = [];
  const fault = (at: Path, cause: string): void => {
    problems.push({ line: lineOf(at), message: `${at.join('.')} ${cause}` });
  };

  const places = placesFor(path, fleet.problem);
  const file = await firstFile(places.flatMap((place) => [join(place, 'problem.yaml'), place]));
  if (!file) fault(['problem'], `names no folder with a problem.yaml; tried ${places.join(', ')}`);

  for (const [index, coder] of fleet.coders.entries()) {
    for (const [key = '', cause = ''] of faultsOfCoder(coder, fleet.coders.slice(0, index))) {
      fault(['coders', index, key], cause);
    }
    if (coder.adapter !== 'scripted' || coder.script === null) continue;
    const tried = placesFor(path, coder.script);
    coder.script = await firstFile(tried);
    if (!coder.script) fault(['coders', index, 'script'], `is no file; tried ${tried.join(', ')}`);
  }
  if (!file || problems.length > 0) throw faultyFile(path, problems);

  const problem = await readProblem(file);
  const problemDir = realPath(dirname(file));
  for (const [index, { adapter, script }] of fleet.coders.entries()) {
    if (adapter !== 'scripted' || script === null) continue;
    await assertPlayable(script, problem, problemDir).catch((error: unknown) => {
      fault(['coders', index, 'script'], `cannot be played: ${messageOf(error)}`);
    });
  }
  if (problems.length > 0) throw faultyFile(path, problems);

  const folders = [dirname(path), '.', problemDir];
  const coders = fleet.coders.map((coder) => ({
    ...coder,
    command: coder.command && commandToRun(coder.command, problem, folders),
  }));
  return { fleet: { ...fleet, coders, problem: problemDir }, problem, problemDir };
}
