import { pathsNamedBy } from '../../rules/gate/commands.js';
import type { Project } from '../../schemas/project.js';

const BENCHMARK_PATH = /(^|\/)bench(mark)?s?[/_.-]/;

/** Whether a file belongs to `bench_command`, and not to the code that it measures. */
export function isBenchmarkFile({ settings, target }: Project, path: string): boolean {
  if (settings.bench_command === null) return false;
  const named = pathsNamedBy(settings.bench_command, target.subfolder);
  return named.includes(path) || BENCHMARK_PATH.test(path.slice(target.subfolder.length));
}
