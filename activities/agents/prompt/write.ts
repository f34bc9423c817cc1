import { headOf } from '../../../rules/text.js';
import { answerSchemas } from '../../../schemas/answers.js';
import type { AgentCall } from '../../../schemas/call.js';
import { projectOf } from '../../../schemas/project.js';
import { jobFor } from '../../jobs.js';
import type { AgentRequest } from '../adapter.js';
import { readConventions } from './conventions.js';
import { fillTemplate } from './template.js';

const ALWAYS_FORBIDDEN = ['*.pem', '*.key', 'secrets/'];
const LONGEST_FEEDBACK = 8000;

export async function writePrompt(
  call: AgentCall,
  trialCommand?: string,
): Promise<Pick<AgentRequest, 'prompt' | 'facts'>> {
  const { run, role, workspace } = call;
  const project = projectOf(run);
  const { check_command, bench_command, forbidden_paths } = project.settings;
  const { template, facts, variables } = await jobFor(run.config).prompt(call, trialCommand);

  const prompt = await fillTemplate(template, {
    ...facts,
    ...variables,
    role,
    feedback: facts.feedback.map((point) => headOf(point, LONGEST_FEEDBACK)),
    resumed: workspace.start !== workspace.base,
    conventions: await readConventions(project, workspace.base),
    schema: answerSchemas[role],
    subfolder: run.target.subfolder,
    test_command: run.testCommand,
    check_command,
    bench_command,
    forbidden_paths: [...ALWAYS_FORBIDDEN, ...forbidden_paths],
  });
  return { prompt, facts };
}
