import { rm } from 'node:fs/promises';
import type { AgentCall } from '../../schemas/call.js';
import { projectOf } from '../../schemas/project.js';
import { readDisposable, writeAtomically } from '../../system/files.js';
import { jobFor } from '../jobs.js';
import { readSpool } from '../process/spool.js';
import { redactorFor } from '../sandbox/redact.js';
import type { Reply } from './adapter.js';
import { callFolder } from './call-folder.js';
import { writes } from './workspace.js';

/** Edits are safe only once committed, and a reply must not survive a power cut without them. */
export function storeReply(call: AgentCall, reply: Reply): Promise<void> {
  const file = callFolder(call.run.config.state_dir, call.key).reply;
  return writeAtomically(file, JSON.stringify(reply), writes(call) ? 'lazily' : 'at once');
}

/** The reply that a dead attempt stored or its agent printed, if any. The raw output is removed. */
export async function recoverReply(call: AgentCall): Promise<Reply | null> {
  const folder = callFolder(call.run.config.state_dir, call.key);

  let reply = await readDisposable<Reply>(folder.reply);
  if (!reply) {
    const { settings, adapter } = jobFor(call.run.config).agentOf(call);
    const stdout = await readSpool(folder.spool);
    const printed = await adapter.recover?.(stdout, { settings, role: call.role });
    reply = printed ? redactorFor(projectOf(call.run))(printed) : null;
    if (reply) await storeReply(call, reply);
  }
  await rm(folder.spool, { force: true });
  return reply;
}
