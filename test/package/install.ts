import { copyFileSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { packageFile } from '../../system/paths.js';
import { npm } from '../support/npm.js';
import { writeFiles } from '../support/scratch.js';

/** Before the file's tests, packs the build and installs it in a project outside the checkout. */
export function installTarball() {
  const project = realpathSync(mkdtempSync(join(tmpdir(), 'cih-test-')));
  afterAll(() => rmSync(project, { recursive: true, force: true, maxRetries: 3 }));

  beforeAll(() => {
    const flags = ['--ignore-scripts', '--silent', '--pack-destination', project];
    const output = npm(packageFile(), 'pack', ...flags);
    const tarball = join(project, output.trimEnd().split('\n').at(-1) ?? '');

    // With cih's own lockfile npm takes versions that are in its cache, and drops those not needed.
    copyFileSync(packageFile('package-lock.json'), join(project, 'package-lock.json'));
    writeFiles(project, { 'package.json': JSON.stringify({ type: 'module' }) });
    npm(project, 'install', '--prefer-offline', '--no-audit', '--no-fund', tarball);
  });

  return {
    project,
    installed: join(project, 'node_modules', 'cih-temporal'),
    command: join(project, 'node_modules', '.bin', 'cih'),
  };
}
