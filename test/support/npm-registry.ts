import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { setEnvironment } from './sandbox.js';
import { scratch, writeFiles } from './scratch.js';

function pack(name: string, version: string) {
  const cwd = scratch();
  writeFiles(cwd, {
    'package/package.json': JSON.stringify({ name, version }),
    'package/index.js': `module.exports = ${Number.parseInt(version, 10)};\n`,
  });
  return execFileSync('tar', ['-czf', '-', 'package'], { cwd });
}

/** Until the test ends, npm has only these packages, each of which exports its major version. */
export async function npmRegistry(packages: Record<string, string[]>) {
  const answers = new Map<string, string | Buffer>();
  const server = createServer(({ url = '' }, response) => {
    response.writeHead(answers.has(url) ? 200 : 404, { connection: 'close' });
    response.end(answers.get(url) ?? '{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  for (const [name, numbers] of Object.entries(packages)) {
    const versions = numbers.map((version) => {
      const [path, tarball] = [`/${name}/-/${name}-${version}.tgz`, pack(name, version)];
      answers.set(path, tarball);
      const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
      return [version, { name, version, dist: { tarball: url + path, integrity } }];
    });
    const tags = { 'dist-tags': { latest: numbers.at(-1) } };
    answers.set(
      `/${name}`,
      JSON.stringify({ name, ...tags, versions: Object.fromEntries(versions) }),
    );
  }

  setEnvironment({
    npm_config_registry: url,
    npm_config_cache: scratch(),
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
    npm_config_noproxy: '127.0.0.1',
    XDG_CACHE_HOME: scratch(),
  });
  const close = () => void server.close();
  onTestFinished(close);
  return { close };
}
