import { tmpdir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { type HttpReply, rateLimitWait } from '../../rules/memory/rate-limit.js';
import { BadInput, Refusal } from '../../schemas/errors.js';
import { onPath } from '../../system/on-path.js';
import { oneLine } from '../../system/text.js';
import { childEnvironment, without } from '../process/environment.js';
import { runTool } from '../process/run.js';
import type { Scope } from '../process/scope.js';

const MOST_RETRIES = 4;
const MOST_RETRIES_WHEN_DOWN = 2;
/** A primary limit is reset within the hour. */
const LONGEST_WAIT_SECONDS = 3700;
const NEEDS_LOGIN = 4;
const ALTERS_OUTPUT = /^(GH_FORCE_TTY|CLICOLOR_FORCE|GH_DEBUG|DEBUG)$/;

/** GitHub answered, and will not give what was asked for. */
export class Unavailable extends Error {
  override readonly name = 'Unavailable';
}

function parseReply(stdout: string): HttpReply | null {
  const [head = '', status] = /^HTTP\/\S+ (\d{3})[\s\S]*?\r?\n\r?\n/.exec(stdout) ?? [];
  if (!status) return null;
  const fields = [...head.matchAll(/^([\w-]+): (.*)$/gm)];
  const headers = fields.map(([, name = '', value]) => [name.toLowerCase(), value]);
  return {
    status: Number(status),
    headers: Object.fromEntries(headers),
    body: stdout.slice(head.length),
  };
}

function parseBody<T>({ body }: HttpReply, path: string): T {
  try {
    return JSON.parse(body) as T;
  } catch {
    throw new Refusal(`the answer to ${path} is not JSON: ${oneLine(body)}`);
  }
}

/** GitHub's API through the user's own `gh`, one request at a time. */
export class Gh {
  private constructor(
    private readonly program: string,
    private readonly scope: Scope,
    private readonly say: (line: string) => void,
  ) {}

  /** `otherwise` is what the user can do without gh. */
  static async find(scope: Scope, say: (line: string) => void, otherwise: string): Promise<Gh> {
    const program = await onPath('gh', process.env);
    if (program) return new Gh(program, scope, say);
    throw new BadInput(
      `gh is not on PATH; install the GitHub CLI and run "gh auth login", or ${otherwise}`,
    );
  }

  async get<T>(path: string): Promise<T> {
    return parseBody(await this.request(path), path);
  }

  async graphql<T>(query: string, variables: object): Promise<T> {
    return parseBody(await this.request('graphql', { query, variables }), 'graphql');
  }

  /** A page at a time, which `--paginate` cannot do: it neither stops early nor waits. */
  async *pages<T>(path: string, query: string): AsyncGenerator<T[]> {
    for (let next: string | undefined = query; next !== undefined; ) {
      const reply = await this.request(`${path}?${next}`);
      yield parseBody<T[]>(reply, path);
      next = /<[^>?]*\?([^>]*)>;\s*rel="next"/.exec(reply.headers.link ?? '')?.[1];
    }
  }

  private async request(path: string, input?: object): Promise<HttpReply> {
    for (let retries = 0; ; retries++) {
      const { exitCode, stdout, stderr } = await this.run(path, input);
      const reply = parseReply(stdout);
      if (reply && exitCode === 0) return reply;

      const cause = oneLine(stderr) || 'it gave no answer in time';
      if (exitCode === NEEDS_LOGIN || reply?.status === 401) {
        throw new BadInput(
          `gh is not logged in${reply ? ` (${cause})` : ''}; run "gh auth login" or set GH_TOKEN`,
        );
      }
      const limit = reply && rateLimitWait(reply, retries, Date.now());
      if (reply && limit === null && reply.status < 500) throw new Unavailable(cause);

      const problem =
        limit === null ? `GitHub did not answer (${cause})` : "GitHub's rate limit is reached";
      const seconds = limit ?? 2 ** retries;
      const isLastTry = retries >= (limit === null ? MOST_RETRIES_WHEN_DOWN : MOST_RETRIES);
      if (isLastTry || seconds > LONGEST_WAIT_SECONDS)
        throw new Refusal(`${problem}; try again later`);
      this.say(`${problem}; trying again in ${seconds} s.`);
      await sleep(seconds * 1000, undefined, { signal: this.scope.signal });
    }
  }

  private run(path: string, input?: object) {
    const env = without(childEnvironment(), (name) => ALTERS_OUTPUT.test(name));
    return runTool(
      {
        argv: [this.program, 'api', path, '--include', ...(input ? ['--input', '-'] : [])],
        cwd: tmpdir(),
        env: { ...env, GH_NO_UPDATE_NOTIFIER: '1' },
        input: input && JSON.stringify(input),
        timeoutSeconds: 120,
        tailBytes: 64 * 1024 * 1024,
      },
      this.scope,
    );
  }
}
