import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { signalProcess } from '../../activities/process/tree.js';
import { descendantsOf } from './processes.js';

function run(program: string, ...args: string[]): string {
  return execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** Stops a process and its descendants, and returns their ids. */
function freeze(root: number): number[] {
  const frozen: number[] = [];
  for (let found = [root]; found.length > 0; ) {
    for (const pid of found) signalProcess(pid, 'SIGSTOP');
    frozen.push(...found);
    found = descendantsOf(root).filter((pid) => !frozen.includes(pid));
  }
  return frozen;
}

/** An ext4 file system in an image file, which holds just what a real disk would have been sent. */
export class LoopDisk {
  private readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'cih-disk-')));
  readonly image = join(this.folder, 'image');
  readonly path = join(this.folder, 'mount');

  /** It takes Linux, root and a loop device. */
  static isAvailable(): boolean {
    return process.getuid?.() === 0 && spawnSync('losetup', ['--find']).status === 0;
  }

  constructor() {
    mkdirSync(this.path);
    run('mkfs.ext4', '-q', '-E', 'lazy_itable_init=0', this.image, '300M');
    this.mount();
  }

  sync(): void {
    run('sync', '--file-system', this.path);
  }

  /** Cuts the power under a process, if any. `look` sees the files as that process last saw them. */
  async cutPower<T>(pid: number | null, look: () => Promise<T>): Promise<T> {
    const frozen = pid === null ? [] : freeze(pid);
    try {
      this.copyImage();
      return await look();
    } finally {
      for (const each of frozen) signalProcess(each, 'SIGKILL');
      await this.unmount();
      renameSync(`${this.image}.copy`, this.image);
      this.mount();
    }
  }

  /** Unmounts it, and removes the image unless that is wanted for a closer look. */
  async close(keep = false): Promise<void> {
    await this.unmount();
    if (!keep) rmSync(this.folder, { recursive: true });
  }

  /** A write in the midst of the copy would give a state that the disk was never in. */
  private copyImage(): void {
    const device = basename(run('findmnt', '--noheadings', '--output=SOURCE', this.path));
    const traffic = (): string => readFileSync(`/sys/block/${device}/stat`, 'utf8');
    for (let before = ''; before !== traffic(); ) {
      before = traffic();
      run('cp', '--sparse=always', this.image, `${this.image}.copy`);
    }
  }

  private mount(): void {
    run('mount', '-o', 'loop', this.image, this.path);
  }

  private async unmount(): Promise<void> {
    for (let tries = 0; tries < 300; tries++) {
      if (spawnSync('umount', [this.path]).status === 0) return;
      await sleep(100);
    }
    run('umount', this.path);
  }
}
