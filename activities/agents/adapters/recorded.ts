import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Static, Type } from '@sinclair/typebox';
import { tailOf } from '../../../rules/text.js';
import type { AgentSettings } from '../../../schemas/agent-settings.js';
import { BadInput } from '../../../schemas/errors.js';
import { JOBS } from '../../../schemas/jobs.js';
import { OrNull } from '../../../schemas/parts.js';
import { check as validate } from '../../../schemas/validate.js';
import { readIfPresent } from '../../../system/files.js';
import { type ProcessResult, runTool } from '../../process/run.js';
import type { Scope } from '../../process/scope.js';
import { type Adapter, type AgentRequest, blockedBySetup, FREE, type Reply } from '../adapter.js';
import { parseObject } from './last-object.js';
import { printedCost, printedTrouble } from './printed.js';

/** Plays back a folder of answers and edits; docs/custom-agents.md gives the format. */
export const recorded: Adapter = { capped: false, check, ask };

/** The keys of a recorded file that are not part of its answer. */
const RecordedAnswer = Type.Object({
  latency_seconds: Type.Number({ minimum: 0, default: 0 }),
  files: Type.Record(Type.String(), OrNull(Type.String()), { default: {} }),
});
type RecordedAnswer = Static<typeof RecordedAnswer>;

/** The role that each job calls first, and that of `cih memory`. */
const OPENING_ROLES = [
  ...Object.values(JOBS).map(({ answers }) => Object.keys(answers)[0]),
  'distiller',
];

/** The answers of other roles are numbered by attempt. */
const NUMBERED_BY_ITERATION = ['high-planner', 'distiller'];

function folderOf(settings: AgentSettings): string {
  if (settings.recording) return resolve(settings.recording);
  throw new BadInput('the recorded agent has nothing to play; name a folder with --recording');
}

async function check(settings: AgentSettings): Promise<string> {
  const folder = folderOf(settings);
  const names = await readdir(folder).catch(() => []);
  const roles = names.map((name) => /^([\w-]+)(\.\d+)?\.json$/.exec(name)?.[1]);
  if (!OPENING_ROLES.some((role) => roles.includes(role))) {
    const files = OPENING_ROLES.map((role) => `${role}.json`).join(' or ');
    throw new BadInput(`${folder} is not a recording: it has no ${files}`);
  }
  return 'a recording. No model is called, and nothing is spent.';
}

async function ask(request: AgentRequest, scope: Scope): Promise<Reply> {
  try {
    return await play(request, scope);
  } catch (error) {
    return scope.signal.aborted ? { kind: 'interrupted', cost: FREE } : blockedBySetup(error);
  }
}

async function play(request: AgentRequest, scope: Scope): Promise<Reply> {
  const { stem, stored } = await findAnswer(request);
  const { latency_seconds, files, ...answer } = stored;
  request.transcribe(`played back from ${stem}.json`);
  request.show('playing back a recording');

  await sleep(latency_seconds * 1000, undefined, { signal: scope.signal });
  await writeFiles(request.workspace.root, files);
  const patchError = await applyPatch(request.workspace.root, `${stem}.patch`, scope);

  const cost = printedCost(answer) ?? FREE;
  const trouble = printedTrouble(answer);
  if (trouble) return { ...trouble, cost };
  const gaveUp = patchError && { summary: patchError, gave_up: true };
  return { kind: 'answered', answer: gaveUp || answer, cost };
}

/** The most specific file wins: the charter's own before the shared, the numbered before the unnumbered. */
async function findAnswer(
  request: AgentRequest,
): Promise<{ stem: string; stored: RecordedAnswer }> {
  const { role, facts } = request;
  const folder = folderOf(request.settings);
  const number = NUMBERED_BY_ITERATION.includes(role) ? facts.iteration : facts.attempt;
  const names = [`${role}.${number}`, role];
  const own = facts.charter ? names.map((name) => `${facts.charter?.id}/${name}`) : [];

  for (const name of [...own, ...names]) {
    const stem = join(folder, name);
    const text = await readIfPresent(`${stem}.json`);
    if (text === null) continue;

    const checked = validate(RecordedAnswer, parseObject(text) ?? text);
    if (checked.valid) return { stem, stored: checked.value };
    throw new BadInput(`${stem}.json is not a recorded answer: ${checked.problems.join('; ')}`);
  }
  throw new BadInput(`the recording ${folder} has no answer for the ${role}; add ${role}.json`);
}

async function writeFiles(root: string, files: RecordedAnswer['files']): Promise<void> {
  for (const [name, content] of Object.entries(files)) {
    const path = resolve(root, name);
    if (!path.startsWith(root + sep)) {
      throw new BadInput(`the recorded file ${name} lies outside the workspace`);
    }
    await mkdir(dirname(path), { recursive: true });
    await (content === null ? rm(path, { force: true }) : writeFile(path, content));
  }
}

/** Returns why the patch does not apply, or null. A later attempt may find it applied already. */
async function applyPatch(root: string, patch: string, scope: Scope): Promise<string | null> {
  if (!existsSync(patch)) return null;

  const apply = (...flags: string[]): Promise<ProcessResult> => {
    const argv = ['git', 'apply', '--whitespace=nowarn', ...flags, patch];
    return runTool({ argv, cwd: root, timeoutSeconds: 120 }, scope);
  };

  if ((await apply('--reverse', '--check')).exitCode === 0) return null;
  const { exitCode, stderr } = await apply();
  return exitCode === 0 ? null : `The recorded patch does not apply: ${tailOf(stderr)}`;
}
