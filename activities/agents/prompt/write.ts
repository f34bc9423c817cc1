import { ALWAYS_FORBIDDEN } from '../../../rules/gate/paths.js';
import { headOf } from '../../../rules/text.js';
import { answerSchemas } from '../../../schemas/answers.js';
import type { AgentCall } from '../../../schemas/call.js';
import { projectOf } from '../../../schemas/project.js';
import { jobFor } from '../../jobs.js';
import type { AgentRequest } from '../adapter.js';
import type { ProjectTools } from '../project-tools.js';
import { readConventions } from './conventions.js';
import { fillTemplate } from './template.js';

const LONGEST_FEEDBACK = 8000;

/** What the prompt must say of how this call is set up. */
interface PromptSetup extends Partial<Pick<AgentRequest, 'workspace' | 'trial' | 'session'>> {
  tools?: ProjectTools;
}

export async function writePrompt(
  call: AgentCall,
  { tools, ...setup }: PromptSetup = {},
): Promise<Pick<AgentRequest, 'prompt' | 'sharedLength' | 'facts' | 'schema'>> {
  const { run, role, workspace } = call;
  const project = projectOf(run);
  const { check_command, bench_command, forbidden_paths } = project.settings;
  const { shared = [], template, variables, ...parts } = await jobFor(run.config).prompt(call);
  const { schema = answerSchemas[role] } = parts;
  const facts = {
    ...parts.facts,
    trial_command: setup.trial?.command ?? null,
    failing: tools?.failing ?? null,
  };

  const values = {
    cut_off: null,
    ...facts,
    ...variables,
    role,
    feedback: facts.feedback.map((point) => headOf(point, LONGEST_FEEDBACK)),
    has_edits: workspace.start !== workspace.base,
    has_shell: setup.workspace?.writable ?? false,
    conventions: await readConventions(project, workspace.base),
    schema,
    subfolder: run.target.subfolder,
    command_prefix: tools?.commandPrefix ?? '',
    test_command: run.testCommand,
    check_command,
    bench_command,
    forbidden_paths: [...ALWAYS_FORBIDDEN, ...forbidden_paths],
  };
  const resumes = setup.session?.resume;
  const names = [...(resumes ? ['parts/resumed'] : shared), template];
  const texts = await Promise.all(names.map((name) => fillTemplate(name, values)));
  const [first = ''] = resumes ? [] : texts.slice(0, -1);
  return { prompt: texts.join('\n'), sharedLength: first.length, facts, schema };
}
