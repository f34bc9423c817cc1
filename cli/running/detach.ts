import { startDetached } from '../../client/detach.js';
import { shellWord } from '../../rules/text.js';
import { printStatus } from '../output/result.js';
import { say } from '../terminal.js';
import type { ForegroundFlags } from './foreground.js';

/** Runs `cih ...args` apart from the terminal. Returns once the run is past its preflight. */
export async function detach(
  stateDir: string,
  args: string[],
  flags: ForegroundFlags,
): Promise<void> {
  const { pid, exitCode, said, view } = await startDetached(stateDir, args, flags);
  const underWay = exitCode === null;

  if (said) say(said);
  if (view && (underWay || flags.json)) printStatus(stateDir, view, flags.json);
  if (underWay)
    say(
      `Running as process ${pid}. Follow it with: cih logs --follow --state-dir ${shellWord(stateDir)}`,
    );
  else process.exitCode = exitCode;
}
