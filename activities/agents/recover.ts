import { rm } from 'node:fs/promises';
import type { AgentCall } from '../../schemas/call.js';
import { projectOf } from '../../schemas/project.js';
import { readStored, store } from '../../state/files.js';
import { readSpool } from '../process/spool.js';
import { redactorFor } from '../sandbox/redact.js';
import type { Reply } from './adapter.js';
import { callFolder } from './call-folder.js';
import { agentOf } from './casting.js';

/** The reply that a dead attempt stored or its agent printed, if any. The raw output is removed. */
export async function replyLeft(call: AgentCall): Promise<Reply | null> {
  const folder = callFolder(call.run.config.state_dir, call.key);

  let reply = await readStored<Reply>(folder.reply);
  if (!reply) {
    const { settings, adapter } = agentOf(call);
    const stdout = await readSpool(folder.spool);
    const printed = await adapter.recover?.(stdout, { settings, role: call.role });
    reply = printed ? redactorFor(projectOf(call.run))(printed) : null;
    if (reply) await store(folder.reply, reply);
  }
  await rm(folder.spool, { force: true });
  return reply;
}
