import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { readScript } from '../../config/optimize/fleet-file.js';
import type { CoderFacts } from '../../schemas/optimize/facts.js';
import {
  type Adapter,
  type AgentRequest,
  blockedBySetup,
  FREE,
  type Reply,
} from '../agents/adapter.js';

/** A coder that submits the next source of its script in each iteration, and then the last one again. */
export const scripted: Adapter = {
  capped: false,
  check: async () => 'a script. It costs nothing.',
  ask: (request) => ask(request).catch(blockedBySetup),
};

async function ask({ settings, facts, workspace }: AgentRequest): Promise<Reply> {
  const sources = await readScript(settings.recording ?? '');

  const number = Math.min(facts.iteration, sources.length);
  const source = sources[number - 1] ?? {};
  const [first = ''] = (facts as typeof facts & CoderFacts).problem.files;

  const files = typeof source === 'string' ? { [first]: source } : source;
  for (const [path, text] of Object.entries(files)) {
    const file = join(workspace.root, path);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  }
  return { kind: 'answered', answer: { summary: `Source ${number} of its script.` }, cost: FREE };
}
