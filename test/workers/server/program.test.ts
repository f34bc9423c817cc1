import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Refusal } from '../../../schemas/errors.js';
import { archiveName } from '../../../workers/server/download.js';
import { findTemporal } from '../../../workers/server/program.js';
import { scratch, writeFiles } from '../../support/scratch.js';

const quiet = () => {};

function script(folder: string, name: string, body: string) {
  writeFiles(folder, { [name]: `#!/bin/sh\n${body}\n` });
  chmodSync(join(folder, name), 0o755);
}

/** A machine with no Temporal and no conda client, and a mock of the releases on loopback. */
async function machine(release: { checksum?: string; missing?: boolean } = {}) {
  const root = scratch();
  const bin = join(root, 'bin');
  mkdirSync(bin);
  for (const tool of ['tar', 'gzip', 'mkdir', 'chmod']) {
    const path = execFileSync('/bin/sh', ['-c', `command -v ${tool}`], { encoding: 'utf8' });
    symlinkSync(path.trim(), join(bin, tool));
  }

  script(root, 'temporal', 'echo downloaded');
  const archive = execFileSync('tar', ['-czf', '-', '-C', root, 'temporal']);
  const checksum = release.checksum ?? createHash('sha256').update(archive).digest('hex');
  const requests: string[] = [];
  const mirror = createServer((request, response) => {
    requests.push(request.url ?? '');
    if (release.missing) response.writeHead(404).end();
    else if (request.url === `/${archiveName()}`) response.end(archive);
    else response.end(`${'0'.repeat(64)}  other.zip\n${checksum}  ${archiveName()}\n`);
  }).listen(0, '127.0.0.1');
  await once(mirror, 'listening');
  onTestFinished(() => void mirror.close());

  const env = {
    PATH: bin,
    XDG_CACHE_HOME: join(root, 'cache'),
    CIH_TEMPORAL_MIRROR: `http://127.0.0.1:${(mirror.address() as AddressInfo).port}`,
  };
  return { root, bin, env, requests, home: join(root, 'cache', 'cih', 'temporal') };
}

const says = (program: string) => execFileSync(program, { encoding: 'utf8' }).trim();

test("the user's own temporal comes first, and nothing is installed", async () => {
  const { bin, env, home } = await machine();
  script(bin, 'temporal', 'echo own');

  expect(await findTemporal(quiet, env)).toBe(join(bin, 'temporal'));
  expect(existsSync(home)).toBe(false);
});

test('a conda client installs from conda-forge alone', async () => {
  const { root, bin, env, requests } = await machine();
  script(
    bin,
    'mamba',
    `echo "$@" > ${root}/asked; mkdir -p "$5/bin"
     printf '#!/bin/sh\\necho conda\\n' > "$5/bin/temporal"; chmod +x "$5/bin/temporal"`,
  );

  expect(says(await findTemporal(quiet, env))).toBe('conda');
  expect(readFileSync(join(root, 'asked'), 'utf8')).toContain(
    '--override-channels -c conda-forge temporalio-cli',
  );
  expect(requests).toEqual([]);
});

test('the release is downloaded when the conda client fails', async () => {
  const { bin, env } = await machine();
  script(bin, 'conda', 'exit 1');

  expect(says(await findTemporal(quiet, env))).toBe('downloaded');
});

test('commands that start together download once', async () => {
  const { env, requests } = await machine();

  const found = await Promise.all([1, 2, 3].map(() => findTemporal(quiet, env)));

  expect(found.map(says)).toEqual(['downloaded', 'downloaded', 'downloaded']);
  expect(requests).toEqual(['/checksums.txt', `/${archiveName()}`]);
});

test('what a killed install left is not trusted', async () => {
  const { env, home } = await machine();
  script(home, 'installed/bin/temporal', 'echo half');

  expect(says(await findTemporal(quiet, env))).toBe('downloaded');
});

test('a download that does not match its checksum is not installed', async () => {
  const { env, home } = await machine({ checksum: '0'.repeat(64) });

  await expect(findTemporal(quiet, env)).rejects.toThrow('does not match its published checksum');
  expect(existsSync(join(home, 'installed'))).toBe(false);
});

test('when every way fails, the error gives each cause and the way out', async () => {
  const { bin, env } = await machine({ missing: true });
  script(bin, 'micromamba', 'echo "no such package" >&2; exit 1');

  const error = await findTemporal(quiet, env).catch((thrown) => thrown);

  expect(error).toBeInstanceOf(Refusal);
  expect(error.message).toMatch(/micromamba: no such package\n.*HTTP 404\n.*--address/);
});

test('archives are named as Temporal names them', () => {
  expect(archiveName('darwin', 'arm64')).toMatch(/^temporal_cli_[\d.]+_darwin_arm64\.tar\.gz$/);
  expect(archiveName('linux', 'x64')).toMatch(/_linux_amd64\.tar\.gz$/);
  expect(() => archiveName('linux', 's390x')).toThrow('no release for linux on s390x');
});
