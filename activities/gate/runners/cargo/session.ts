// Runs targets to the end. One that does not build, hangs or aborts takes no other with it.
import { availableParallelism } from 'node:os';
import { quote } from 'shell-quote';
import type { Environment } from '../../../process/environment.js';
import { type ProcessResult, shell } from '../../../process/run.js';
import type { SuiteResult, TestCheckout } from '../runner.js';
import type { ToolTimer } from '../tool-timer.js';
import type { CargoCommand } from './command.js';
import { CargoOutput, type RustTest, type TargetRun } from './output.js';
import { flagFor, type Target, type Workspace } from './workspace.js';

export interface Job {
  target: Target;
  /** Whole names, or for doctests parts of them. Null for all that the command asks for. */
  names: string[] | null;
}

/** What is known of a target so far, over one or more starts. */
interface TargetProgress {
  programs: string[];
  tests: Map<string, RustTest>;
  /** Why it did not build or start. */
  failure?: string;
  /** It failed, though none of its tests did. */
  complaint?: string;
}

export interface Setting {
  command: CargoCommand;
  workspace: Workspace;
  checkout: TestCheckout;
  env: Environment;
  timer: ToolTimer;
  hangSeconds: number;
}

/** Ends a session that can give no outcomes. */
export class NoOutcomes extends Error {
  constructor(readonly result: Exclude<SuiteResult, { kind: 'complete' }>) {
    super(result.cause);
  }
}

const alone = (target: Target): string[] => [quote(['-p', target.package, flagFor(target)])];

export class Session {
  readonly progress = new Map<Target, TargetProgress>();
  readonly buildFolders = new Set<string>();
  private readonly threads: number;

  constructor(private readonly setting: Setting) {
    const given = Number(setting.command.threads ?? process.env.RUST_TEST_THREADS);
    this.threads = given > 0 ? given : availableParallelism();
  }

  async runAll(): Promise<void> {
    const { command, workspace } = this.setting;
    const jobs = workspace.targets.flatMap((target) =>
      target.isRun ? { target, names: null } : [],
    );
    const { errors } = await this.run(jobs, [...command.packages, ...command.targets]);
    // Cargo also builds what it does not run, such as examples.
    for (const target of workspace.targets.filter(({ isRun, kind }) => !isRun && kind !== 'doc'))
      if (errors.has(target.source)) this.of(target).failure = errors.get(target.source);
  }

  /** The packages stay the command's, since they decide the features that everything is built with. */
  async runSome(jobs: Job[]): Promise<void> {
    const flags = new Set(jobs.map(({ target }) => quote([flagFor(target)])));
    await this.run(jobs, [...this.setting.command.packages, ...flags]);
  }

  private of(target: Target): TargetProgress {
    const progress = this.progress.get(target) ?? { programs: [], tests: new Map() };
    this.progress.set(target, progress);
    return progress;
  }

  private async start(
    jobs: Job[],
    choice: string[],
    { more = [], threads }: { more?: string[]; threads?: number },
    onLine: (line: string) => void,
    whyStop: () => 'hang' | null = () => null,
  ): Promise<ProcessResult> {
    const { command, checkout, env, timer } = this.setting;
    const names = [...new Set(jobs.flatMap(({ names }) => names ?? []))];
    const isExact = names.length > 0 && jobs[0]?.target.kind !== 'doc';
    const harness = new Set([...command.harness, ...(isExact ? ['--exact'] : []), ...more]);
    const line = [
      ...[command.cargo, 'test --no-fail-fast --message-format=json', ...command.flags, ...choice],
      ...['--', ...harness, ...(names.length > 0 ? [] : command.filters), '"$@" 2>&1'],
    ];
    const count = threads ?? command.threads;
    const spec = {
      argv: [...shell(line.join(' ')), 'cih', ...names],
      env: count ? { ...env, RUST_TEST_THREADS: String(count) } : env,
      onLine,
    };
    const { ran } = await timer.launch(checkout, { ...spec, tailBytes: 2000 }, async () =>
      whyStop(),
    );
    if (ran.ending !== 'timeout') return ran;
    const last = ran.stdout.replace(/^.*"reason":.*$|^.*\}$/gm, '');
    throw new NoOutcomes({ kind: 'timeout', cause: `the time ran out\n${last.trim()}` });
  }

  private async run(jobs: Job[], choice: string[], threads?: number): Promise<CargoOutput> {
    const { workspace, timer, hangSeconds } = this.setting;
    const output = new CargoOutput(workspace.targets, threads ?? this.threads);
    const ran = await this.start(
      jobs,
      choice,
      { threads },
      (line) => {
        if (output.take(line)) timer.silent = 0;
      },
      () => {
        // Outside its rounds rustdoc is compiling, which only the time-out bounds, as it does a build.
        const { current } = output;
        if (!current || (current.program === '' && !current.inRound)) timer.silent = 0;
        return timer.silent >= hangSeconds ? 'hang' : null;
      },
    );
    output.end();
    for (const folder of output.buildFolders) this.buildFolders.add(folder);
    const lacksFeatures = /requires the features/.test(output.said);
    if (output.built === null && !lacksFeatures) {
      const cause = `no test was started\n${output.said}${ran.stderr}`;
      throw new NoOutcomes({ kind: 'error', cause });
    }

    const hung = ran.ending === 'stopped' ? output.current : undefined;
    for (const job of jobs) {
      const { target } = job;
      const run = output.runs.get(target);
      if (run) await this.record(job, run, run === hung, threads === 1);
      else if (output.built && !hung) continue;
      else if (this.cannotBuild(target, output)) this.of(target).failure = whyNot(target, output);
      else if (`${choice}` !== `${alone(target)}`) await this.run([job], alone(target));
      else if (!lacksFeatures) this.of(target).failure = whyNot(target, output);
    }
    return output;
  }

  /** Saves a build that is sure to fail again. */
  private cannotBuild(target: Target, { errors, brokenPackages }: CargoOutput): boolean {
    return (
      brokenPackages.has(target.package) || (target.kind !== 'doc' && errors.has(target.source))
    );
  }

  private async record(job: Job, run: TargetRun, hung: boolean, inTurn: boolean): Promise<void> {
    const progress = this.of(job.target);
    const { failure, output, seconds } = run;
    progress.programs.push(run.program);
    for (const [name, test] of run.tests) progress.tests.set(name, test);

    if (run.inRound) await this.recover(job, hung ? 'hung' : 'crashed', output, inTurn);
    else if (run.rounds === 0 && job.target.kind === 'doc') progress.failure = failure;
    else if (run.rounds === 0) {
      const status = hung ? 'hung' : failure === undefined ? 'passed' : 'failed';
      progress.tests.set('', { name: '', status, output, seconds });
    }
    const isExplained = [...progress.tests.values()].some(
      ({ status }) => status !== 'passed' && status !== 'skipped',
    );
    if ((hung || run.inRound || failure !== undefined) && !isExplained && !progress.failure)
      progress.complaint = `${job.target.name} ${hung ? 'hung' : 'failed'} outside any one test\n${output}`;
  }

  /** Tests run side by side, so the one to blame may show only when the rest run one at a time. */
  private async recover(
    job: Job,
    status: 'hung' | 'crashed',
    output: string,
    inTurn: boolean,
  ): Promise<void> {
    const { target } = job;
    const { tests } = this.of(target);
    const left: string[] = [];
    await this.start([job], alone(target), { more: ['--list'] }, (line) => {
      const name = /^(.+): (test|bench(mark)?)$/.exec(line)?.[1];
      if (name && !tests.has(name)) left.push(name);
    });

    // Doctests cannot be named one by one.
    const isKnown = inTurn || left.length === 1;
    for (const name of left.splice(0, target.kind === 'doc' ? left.length : Number(isKnown)))
      tests.set(name, { name, status, output: `${status}\n${output}` });
    if (left.length > 0) await this.run([{ target, names: left }], alone(target), 1);
  }
}

function whyNot({ source }: Target, { errors, said }: CargoOutput): string {
  return errors.get(source) ?? ([...errors.values()].join('') || said);
}
