import { runTool } from './run.js';
import type { Scope } from './scope.js';

/** The interpreter that a command such as a version manager's shim starts; null if it starts none. */
export async function realPython(
  command: string,
  cwd: string,
  scope: Scope,
): Promise<string | null> {
  const argv = [command, '-B', '-c', 'import sys; print(sys.executable)'];
  const { exitCode, stdout } = await runTool({ argv, cwd, timeoutSeconds: 120 }, scope);
  return exitCode === 0 ? stdout.trim() : null;
}
