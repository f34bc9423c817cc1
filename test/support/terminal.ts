import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { shellWord } from '../../rules/text.js';
import { CLI, NODE_FLAGS } from './cih.js';
import { scratch } from './scratch.js';

const TIMEOUT_MS = 120_000;

interface Options {
  cwd?: string;
  env?: Record<string, string>;
  /** A file that takes stdout in place of the terminal. */
  stdout?: string;
}

/**
 * Runs cih in a real pseudo-terminal of 100 by 30, on a tmux server of the test's own. Once cih has
 * exited, the terminal shows `exit N`, and then `cooked` if its modes are as they were.
 */
export function inTerminal(args: string[], { cwd, env, stdout }: Options = {}) {
  const folder = scratch();
  const at = (name: string) => join(folder, name);
  const server = ['-u', '-f', '/dev/null', '-S', at('socket')];
  const { NO_COLOR: _, TMUX: __, ...inherited } = process.env;
  const tmux = (...words: string[]) =>
    execFileSync('tmux', [...server, ...words], {
      encoding: 'utf8',
      env: { ...inherited, ...env },
    });

  const command = [process.execPath, ...NODE_FLAGS, CLI, ...args].map(shellWord).join(' ');
  const script = [
    'trap : INT',
    `until [ -e ${shellWord(at('raw'))} ]; do sleep 0.05; done`,
    'modes=$(stty -g)',
    `sh -c 'echo $$ >"$0"; exec "$@"' ${shellWord(at('pid'))} ${command} ${stdout ? `>${shellWord(stdout)}` : ''}`,
    'echo "exit $?"',
    '[ "$modes" = "$(stty -g)" ] && echo cooked',
    'read -r _',
  ];
  writeFileSync(at('script'), script.join('\n'));
  tmux('new-session', '-d', '-x', '100', '-y', '30', '-c', cwd ?? folder, 'sh', at('script'));
  tmux('pipe-pane', `cat >${shellWord(at('raw'))}`);
  const hangUp = () => void spawnSync('tmux', [...server, 'kill-server']);
  onTestFinished(hangUp);

  const screen = () => tmux('capture-pane', '-p');
  const type = (text: string) => tmux('send-keys', '-l', '--', text);
  const press = (...keys: string[]) => tmux('send-keys', ...keys);
  const fact = (name: string) => tmux('display-message', '-p', `#{${name}}`).trim();

  // The file lags behind the screen. So a NUL, which terminals ignore, is sent after the rest.
  let marks = 0;
  function raw() {
    appendFileSync(fact('pane_tty'), '\0');
    marks++;
    for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; ) {
      const parts = readFileSync(at('raw'), 'utf8').split('\0');
      if (parts.length > marks) return parts.join('');
      execFileSync('sleep', ['0.02']);
    }
    throw new Error("the terminal's output never reached its file");
  }

  return {
    ...{ screen, type, press, hangUp },
    enter: (line: string) => type(`${line}\r`),
    paste(text: string) {
      tmux('set-buffer', '--', text);
      tmux('paste-buffer', '-p');
    },
    resize: (x: number, y: number) => tmux('resize-window', '-x', `${x}`, '-y', `${y}`),
    /** One of tmux's format variables, such as `alternate_on`. */
    fact,
    /** Every byte that was written to the terminal. */
    raw,
    pid: () => Number(readFileSync(at('pid'), 'utf8')),
    /** Waits until the screen matches, and returns it. */
    async shows(pattern: RegExp) {
      const deadline = Date.now() + TIMEOUT_MS;
      for (let now = screen(); ; now = screen()) {
        if (pattern.test(now)) return now;
        if (Date.now() > deadline) throw new Error(`the screen never matched ${pattern}:\n${now}`);
        await sleep(200);
      }
    },
  };
}
