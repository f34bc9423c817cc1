import { say } from '../../system/terminal.js';

export const INTERRUPTED = 130;

/** Aborts at Ctrl-C, SIGTERM or a closed terminal. A second Ctrl-C does not wait for clean-up. */
export function interruption(message = 'Interrupted; ending the running work.'): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;

  const interrupt = (): void => {
    // npm passes on a Ctrl-C that the terminal has delivered already.
    if (controller.signal.aborted && Date.now() - firstAt > 500) process.exit(INTERRUPTED);
    if (controller.signal.aborted) return;
    firstAt = Date.now();
    say(message);
    controller.abort();
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);

  // Under nohup, output goes to a file and a hang-up is to be ignored.
  const onTerminal = process.stderr.isTTY;
  process.on('SIGHUP', () => onTerminal && interrupt());
  return controller.signal;
}
