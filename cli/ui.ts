import { spawn } from 'node:child_process';
import { type Command, Option } from 'commander';
import { requireIdentity } from '../client/runs.js';
import { keepUiUp, pageOf } from '../client/web-ui.js';
import { BadInput } from '../schemas/errors.js';
import type { Identity } from '../state/identity.js';
import { print, say } from '../system/terminal.js';
import { runCommand, type StateDirFlags, stateDirOf } from './input/state-dir.js';
import { interruption } from './running/interrupt.js';

interface Flags extends StateDirFlags {
  uiUrl?: string;
  open: boolean;
}

export function register(command: Command): void {
  const description = "Open Temporal's Web UI on a run, live or finished. No agent is called.";
  runCommand(command, description, 'cih ui --state-dir ~/runs/friday')
    .addOption(new Option('--ui-url <url>', 'for a run on a cluster, its Web UI').env('CIH_UI_URL'))
    .option('--no-open', 'print the address, and open no browser')
    .action(ui);
}

async function ui(flags: Flags): Promise<void> {
  const stateDir = await stateDirOf(flags);
  const identity = await requireIdentity(stateDir);

  const show = (uiUrl: string): void => {
    const page = pageOf(uiUrl, identity);
    print(page);
    if (flags.open && process.stdout.isTTY) openBrowser(page);
  };
  if (identity.cluster) return show(clusterUi(identity, flags.uiUrl));

  const onAddress = (uiUrl: string): void => {
    show(uiUrl);
    say('The Web UI stays up until you press Ctrl-C.');
  };
  await keepUiUp(stateDir, { signal: interruption('Closing the Web UI.'), say, onAddress });
}

/** A cluster does not say where its Web UI is. */
function clusterUi({ run_id, workflow_id, cluster }: Identity, given: string | undefined): string {
  if (given && /^https?:\/\//.test(given) && URL.canParse(given)) return given;
  throw new BadInput(
    `${run_id} is workflow ${workflow_id} on the cluster at ${cluster?.address}; ` +
      "give the address of that cluster's Web UI, such as --ui-url http://localhost:8233",
  );
}

/** The address is printed too, so a machine without a browser loses nothing. */
function openBrowser(page: string): void {
  const opener = process.platform === 'darwin' ? 'open' : 'xdg-open';
  spawn(opener, [page], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}
