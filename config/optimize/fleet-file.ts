import { dirname, join, resolve } from 'node:path';
import { innerPath, isOfCandidate } from '../../rules/optimize/paths.js';
import type { Path } from '../../schemas/coerce.js';
import { BadInput, messageOf } from '../../schemas/errors.js';
import { type Coder, Fleet, type ScriptSource } from '../../schemas/optimize/fleet.js';
import { candidatePaths, type Problem } from '../../schemas/optimize/problem.js';
import { statAt } from '../../system/files.js';
import { homeFolder, realPath } from '../../system/paths.js';
import { isRecord, readUserJson } from '../user-file.js';
import { invalidFile, type LineProblem, readYamlFile } from '../user-yaml.js';
import { commandToRun } from './coder-command.js';
import { readProblem } from './problem-file.js';

interface FleetFiles {
  /** Its `problem` is the problem's folder, and each `script` is absolute. */
  fleet: Fleet;
  problem: Problem;
  problemDir: string;
}

/** An id becomes part of folder names and git refs. */
const SAFE_ID = /^(?!.*\.\.|.*\.$|.*\.lock$)\w[\w.-]{0,59}$/;

function pathsToTry(fleetFile: string, typed: string): string[] {
  const path = typed.replace(/^~(?=\/)/, homeFolder());
  return [...new Set([resolve(dirname(fleetFile), path), resolve(path)])];
}

async function firstFile(paths: string[]): Promise<string | null> {
  for (const path of paths) if ((await statAt(path))?.isFile()) return path;
  return null;
}

function isSource(source: unknown): source is ScriptSource {
  const texts = isRecord(source) ? Object.values(source) : [source];
  return texts.length > 0 && texts.every((text) => typeof text === 'string');
}

/** The sources that a scripted coder submits, one in each iteration. */
export async function readScript(path: string): Promise<ScriptSource[]> {
  const sources = await readUserJson(path);
  if (!Array.isArray(sources) || sources.length === 0) {
    throw new BadInput(`${path} must hold a JSON list of one or more sources`);
  }
  return sources.map((source: unknown, index) => {
    const bad = (cause: string) => new BadInput(`source ${index + 1} of ${path} ${cause}`);
    if (!isSource(source)) throw bad('must be text, or an object of path to text');
    if (typeof source === 'string') return source;

    const files = Object.entries(source).map(([typed, content]) => {
      const inner = innerPath(typed);
      if (inner === null) throw bad(`writes ${typed}, which is not inside the problem's folder`);
      return [inner, content];
    });
    return Object.fromEntries(files);
  });
}

async function assertPlayable(script: string, problem: Problem, folder: string): Promise<void> {
  const [first = ''] = candidatePaths(problem);
  const isFolder = (await statAt(join(folder, first)))?.isDirectory();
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

function coderProblems(coder: Coder, earlier: Coder[]): [key: keyof Coder, cause: string][] {
  const { id, adapter, command, script } = coder;
  const isTaken = earlier.some((other) => other.id.toLowerCase() === id.toLowerCase());
  const rules: [broken: boolean, key: keyof Coder, cause: string][] = [
    [!SAFE_ID.test(id), 'id', 'must be at most 60 letters, digits, dashes, dots or underscores'],
    [isTaken, 'id', `${id} is taken by another coder; give each its own`],
    [adapter === 'cli_subprocess' && !command?.trim(), 'command', `is missing; ${adapter} runs it`],
    [adapter === 'scripted' && script === null, 'script', `is missing; ${adapter} plays it`],
  ];
  return rules.filter(([broken]) => broken).map(([, key, cause]) => [key, cause]);
}

/** Reads a `fleet.yaml` and all that it names. It starts nothing and writes nothing. */
export async function readFleet(path: string): Promise<FleetFiles> {
  const { value: fleet, lineOf } = await readYamlFile(path, Fleet);
  const problems: LineProblem[] = [];
  const report = (at: Path, cause: string): void => {
    problems.push({ line: lineOf(at), message: `${at.join('.')} ${cause}` });
  };

  const paths = pathsToTry(path, fleet.problem);
  const file = await firstFile(paths.flatMap((each) => [join(each, 'problem.yaml'), each]));
  if (!file) report(['problem'], `names no folder with a problem.yaml; tried ${paths.join(', ')}`);

  for (const [index, coder] of fleet.coders.entries()) {
    for (const [key, cause] of coderProblems(coder, fleet.coders.slice(0, index))) {
      report(['coders', index, key], cause);
    }
    if (coder.adapter !== 'scripted' || coder.script === null) continue;
    const tried = pathsToTry(path, coder.script);
    coder.script = await firstFile(tried);
    if (!coder.script) report(['coders', index, 'script'], `is no file; tried ${tried.join(', ')}`);
  }
  if (!file || problems.length > 0) throw invalidFile(path, problems);

  const problem = await readProblem(file);
  const problemDir = realPath(dirname(file));
  for (const [index, { adapter, script }] of fleet.coders.entries()) {
    if (adapter !== 'scripted' || script === null) continue;
    await assertPlayable(script, problem, problemDir).catch((error: unknown) => {
      report(['coders', index, 'script'], `cannot be played: ${messageOf(error)}`);
    });
  }
  if (problems.length > 0) throw invalidFile(path, problems);

  const folders = [dirname(path), '.', problemDir];
  const coders = fleet.coders.map((coder) => ({
    ...coder,
    command: coder.command && commandToRun(coder.command, problem, folders),
  }));
  return { fleet: { ...fleet, coders, problem: problemDir }, problem, problemDir };
}
