import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../schemas/errors.js';
import { sha256 } from '../../system/sha256.js';

const VERSION = '1.7.0';
const RELEASE = `https://github.com/temporalio/cli/releases/download/v${VERSION}`;
const DOWNLOAD_MS = 15 * 60_000;

/** Runs a command, and throws if it fails. */
export type RunCommand = (...argv: string[]) => Promise<void>;

export function archiveName(platform: string = process.platform, arch: string = process.arch) {
  const machine = { x64: 'amd64', arm64: 'arm64' }[arch];
  if (!machine || !['linux', 'darwin'].includes(platform)) {
    throw new Error(`there is no release for ${platform} on ${arch}`);
  }
  return `temporal_cli_${VERSION}_${platform}_${machine}.tar.gz`;
}

async function download(url: string): Promise<Buffer> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_MS) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (error) {
    // fetch says only "fetch failed", and keeps the reason in the cause.
    const cause = error instanceof Error && error.cause ? error.cause : error;
    throw new Error(`${url}: ${messageOf(cause)}`);
  }
}

/** Unpacks the official release into `prefix/bin`, once it matches the published checksum. */
export async function downloadTemporal(
  prefix: string,
  env: NodeJS.ProcessEnv,
  run: RunCommand,
): Promise<void> {
  const release = (env.CIH_TEMPORAL_MIRROR || RELEASE).replace(/\/+$/, '');
  const name = archiveName();

  const checksums = String(await download(`${release}/checksums.txt`));
  const archive = await download(`${release}/${name}`);
  const digest = sha256(archive);
  const entries = checksums.split('\n').map((line) => line.trim().split(/\s+/));
  if (!entries.some(([sum, file]) => file === name && sum === digest)) {
    throw new Error(`${name} does not match its published checksum`);
  }

  const bin = join(prefix, 'bin');
  const file = join(prefix, name);
  await mkdir(bin, { recursive: true });
  await writeFile(file, archive);
  await run('tar', '-xzf', file, '-C', bin, 'temporal');
  await rm(file);
}
