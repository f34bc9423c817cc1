import { mkdir, rm } from 'node:fs/promises';
import { charge } from '../../rules/budget.js';
import type { AgentCall } from '../../schemas/call.js';
import { isDiskFull, messageOf } from '../../schemas/errors.js';
import { projectOf } from '../../schemas/project.js';
import { putBlob } from '../../state/blobs.js';
import { whyDiskFull } from '../../system/disk-space.js';
import { store } from '../../system/files.js';
import { currentCutoff, Overrun } from '../cutoff.js';
import { removeTree } from '../git/folders.js';
import { SetupFailed } from '../git/index.js';
import { agentOf } from '../jobs.js';
import type { Scope } from '../process/scope.js';
import { redactorFor } from '../sandbox/redact.js';
import { type AgentRequest, FREE, type Reply } from './adapter.js';
import type { CallFolder } from './call-folder.js';
import { type ProjectTools, provideTools } from './project-tools.js';
import { writePrompt } from './prompt/write.js';
import { type StoredReply, storeReply } from './recover.js';
import { emptySession, openSession } from './session.js';
import { statusLine } from './status-line.js';
import { transcriber } from './transcript.js';
import { openWorkspace, writes } from './workspace.js';

const UNSTARTED: Reply = { kind: 'interrupted', cost: FREE };

interface OpenCall extends Pick<AgentRequest, 'trial'> {
  folder: CallFolder;
  notes: string[];
}

interface CallSetup extends OpenCall, Pick<AgentRequest, 'workspace' | 'session'> {
  tools: ProjectTools;
}

/** Sets up the workspace and the session, runs the agent, and stores its reply. */
export async function ask(call: AgentCall, open: OpenCall, scope: Scope): Promise<StoredReply> {
  let setup: CallSetup;
  try {
    const workspace = await openWorkspace(call, scope);
    setup = { ...open, workspace, tools: await provideTools(call, workspace, scope) };
  } catch (error) {
    currentCutoff()?.throwIfAborted();
    if (scope.signal.aborted) return UNSTARTED;
    if (!(error instanceof SetupFailed)) throw error;
    return { kind: 'blocked', cause: 'setup', detail: error.message, cost: FREE };
  }

  const session = await openSession(call, agentOf(call));
  let reply = await askOnce(call, { ...setup, session }, scope);
  // The session may be what failed, as when it is damaged or too long. The edits do not depend on it.
  if (session?.resume && reply.kind === 'failed' && !reply.overtime && !modelReplied(reply)) {
    const fresh = await emptySession(session.folder);
    if (charge(reply.cost, call.reservedUsd) === 0) {
      reply = await askOnce(call, { ...setup, session: fresh }, scope);
    }
  }
  if (reply === UNSTARTED) return reply;
  await storeReply(call, reply);
  await rm(open.folder.spool, { force: true });
  return reply;
}

function modelReplied({ cost, usage }: Reply): boolean {
  return Boolean(usage?.tokens?.output) || ('usd' in cost && cost.usd > 0);
}

async function askOnce(call: AgentCall, setup: CallSetup, scope: Scope): Promise<StoredReply> {
  const { folder, notes, workspace, trial, session, tools } = setup;
  const { adapter, settings, ...agent } = agentOf(call);
  const project = projectOf(call.run);
  const redact = redactorFor(project);

  const { prompt, sharedLength, facts, schema } = await writePrompt(call, setup);
  const promptRef = await putBlob(project.stateDir, redact(prompt));
  await removeTree(folder.scratch);
  await mkdir(folder.scratch, { recursive: true });
  currentCutoff()?.throwIfAborted();
  if (scope.signal.aborted) return UNSTARTED;

  const transcribe = transcriber(folder.transcript);
  const status = statusLine(folder.activity, redact);
  const request: AgentRequest = {
    ...agent,
    settings: {
      ...settings,
      agent_timeout: settings.agent_timeout + tools.extraSeconds,
      agent_idle_timeout: settings.agent_idle_timeout + tools.extraSeconds,
    },
    project,
    prompt,
    sharedLength,
    session,
    env: tools.env,
    facts,
    schema,
    workspace,
    keepsEdits: writes(call),
    budgetUsd: call.reservedUsd,
    trial,
    scratch: folder.scratch,
    spool: folder.spool,
    show: status.show,
    transcribe: (line: string) => transcribe(redact(line)),
    note: (sentence: string) => notes.push(sentence),
  };

  await store(folder.started, promptRef);
  const reply = await adapter
    .ask(request, scope)
    .then(redact)
    .catch((error: unknown) => redact(failedReply(error, scope)))
    .finally(status.close);
  const attributed = await withTrueCause(reply, project.stateDir);
  return session?.resume ? { ...attributed, resumed: true } : attributed;
}

async function withTrueCause(reply: Reply, stateDir: string): Promise<Reply> {
  const spent = { cost: reply.cost, usage: reply.usage };
  // An interrupted call is made again without limit, and one that ran out of time must not be.
  const overrun = currentCutoff()?.reason;
  if (reply.kind === 'interrupted' && overrun instanceof Overrun) {
    return { kind: 'failed', detail: overrun.message, overtime: true, ...spent };
  }
  // An agent that fails on a full disk, or whose output is lost to it, is not to blame.
  const detail = ['failed', 'invalid'].includes(reply.kind) && (await whyDiskFull(stateDir));
  return detail ? { kind: 'blocked', cause: 'disk', detail, ...spent } : reply;
}

/** If this were thrown, the retry would take it for a kill, and the call would be repeated forever. */
function failedReply(error: unknown, { signal }: Scope): Reply {
  if (signal.aborted || isDiskFull(error)) throw error;
  const detail = `cih could not complete the call: ${messageOf(error)}`;
  return { kind: 'failed', detail, cost: { kind: 'lost' } };
}
