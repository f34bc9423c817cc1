import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { shellWord } from '../../../rules/text.js';
import { packageFile } from '../../../system/paths.js';
import { runsHere } from '../../../system/process-identity.js';
import { embeddedCluster } from '../../../workers/cluster.js';
import { connectClient } from '../../../workers/connection.js';
import { publishedServer } from '../../../workers/server/address.js';
import { beginDatabase } from '../../../workers/server/database.js';
import { freePorts } from '../../../workers/server/ports.js';
import { findTemporal } from '../../../workers/server/program.js';
import { startServer } from '../../../workers/server/server.js';
import { scratch, writeFiles } from '../../support/scratch.js';
import { clientOf, serverProcess, testServer } from '../../support/server.js';
import { sharedServer } from '../shared-server.js';

const patiently = { timeout: 180_000 };

const startWorkflow = (client: Client) =>
  client.workflow.start('unserved', { workflowId: 'kept', taskQueue: 'nobody' });

const workflowType = async (address: string) =>
  (await (await clientOf(address)).workflow.getHandle('kept').describe()).type;

describe('a new server', () => {
  const server = sharedServer();

  test('keeps history for years', async () => {
    const { workflowService } = await clientOf(server.address);

    const { config } = await workflowService.describeNamespace({ namespace: 'default' });

    expect(Number(config?.workflowExecutionRetentionTtl?.seconds)).toBeGreaterThan(3650 * 86_400);
  });

  test('serves its UI', async () => {
    expect(await (await fetch(server.uiUrl)).text()).toMatch(/<html/i);
  });

  test("is reached without the user's proxy", async () => {
    vi.stubEnv('grpc_proxy', `http://127.0.0.1:${(await freePorts()).http}`);
    vi.stubEnv('no_grpc_proxy', 'elsewhere.example');
    onTestFinished(() => void vi.unstubAllEnvs());
    const { client, close } = connectClient(embeddedCluster(server.address));
    onTestFinished(close);

    const { namespaceInfo } = await client.workflowService.describeNamespace({
      namespace: 'default',
    });

    expect(namespaceInfo?.name).toBe('default');
  });

  test.runIf(process.platform === 'linux')('listens only on loopback', async () => {
    const { pid } = await serverProcess(server.stateDir);

    const sockets = readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
      try {
        return readlinkSync(`/proc/${pid}/fd/${fd}`);
      } catch {
        return [];
      }
    });
    const hosts = readdirSync('/proc/net')
      .filter((table) => /^tcp6?$/.test(table))
      .flatMap((table) => readFileSync(`/proc/net/${table}`, 'utf8').split('\n'))
      .map((line) => line.trim().split(/\s+/))
      .filter((row) => row[3] === '0A' && sockets.includes(`socket:[${row[9]}]`))
      .map((row) => row[1]?.split(':')[0]);

    expect(new Set(hosts)).toEqual(new Set(['0100007F']));
  });

  test('is left alone by a server on a copy of its state folder', async () => {
    const leader = await serverProcess(server.stateDir);
    const copy = join(scratch(), 'copy');
    // A database that is written to while it is copied arrives damaged.
    process.kill(leader.pid, 'SIGSTOP');
    cpSync(server.stateDir, copy, { recursive: true });
    process.kill(leader.pid, 'SIGCONT');

    expect(await publishedServer(copy)).toBeNull();
    await testServer(copy);
    expect(runsHere(leader)).toBe(true);
  });

  test('comes back after a kill, at the same address and with its history', async () => {
    const { address, stateDir, said } = server;
    await startWorkflow(await clientOf(address));

    process.kill((await serverProcess(stateDir)).pid, 'SIGKILL');

    await expect.poll(() => said.join(), patiently).toContain('starting it again');
    await expect.poll(() => workflowType(address), patiently).toBe('unserved');
  });

  // Last, as it stops the shared server.
  test('is published until it stops', async () => {
    const { address, uiUrl, stateDir, stop } = server;
    const leader = await serverProcess(stateDir);
    expect(await publishedServer(stateDir)).toEqual({ address, uiUrl });

    await stop();

    expect(runsHere(leader)).toBe(false);
    expect(await publishedServer(stateDir)).toBeNull();
  });
});

describe('after a first start that was cut short', () => {
  const server = sharedServer(async (stateDir) => {
    await beginDatabase(join(stateDir, 'temporal'));
    writeFiles(join(stateDir, 'temporal'), {
      'history.db': 'half a database',
      ports: '',
      address: '',
    });
    expect(await publishedServer(stateDir)).toBeNull();
  });

  test('the database is recreated', async () => {
    expect((await startWorkflow(await clientOf(server.address))).workflowId).toBe('kept');
  });

  test('an empty ports file is reported', () => {
    expect(server.said).toEqual([expect.stringContaining('temporal/ports was damaged')]);
  });

  test('an empty address file is written again', async () => {
    const { address, uiUrl, stateDir } = server;
    writeFiles(stateDir, { 'temporal/address': '' });

    await expect.poll(() => publishedServer(stateDir), patiently).toEqual({ address, uiUrl });
  });
});

test('history moves with the state folder, whatever that is called', async () => {
  const root = scratch();
  const first = await testServer(join(root, 'plain'));
  await startWorkflow(await clientOf(first.address));
  await first.stop();

  const moved = join(root, "it's 100% odd? #1");
  renameSync(first.stateDir, moved);

  expect(await workflowType((await testServer(moved)).address)).toBe('unserved');
});

test('a server that will not start again fails its owner, with the cause', async () => {
  const bin = scratch();
  const real = await findTemporal(() => {});
  const program = (body: string) =>
    writeFileSync(join(bin, 'temporal'), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  program(`exec ${shellWord(real)} "$@"`);
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { stateDir, failed } = await testServer();

  program('echo "Error: out of luck"; exit 1');
  process.kill((await serverProcess(stateDir)).pid, 'SIGKILL');

  await expect(failed).rejects.toThrow(/would not start again: Error: out of luck.*cih resume/s);
});

test("the server survives its owner's Ctrl-C, and dies when its owner is killed", async () => {
  const stateDir = scratch();
  const program = `
    const { startServer } = await import(process.argv[1]);
    process.on('SIGINT', () => console.log('interrupted'));
    await startServer(process.argv[2], () => {});
    console.log('ready');`;
  const argv = ['--input-type=module', '-e', program, packageFile('dist/workers/server/server.js')];
  const owner = spawn(process.execPath, [...argv, stateDir], { detached: true });
  onTestFinished(() => void owner.kill('SIGKILL'));
  await once(owner.stdout, 'data');
  const leader = await serverProcess(stateDir);

  process.kill(-(owner.pid as number), 'SIGINT');
  await once(owner.stdout, 'data');
  await startWorkflow(await clientOf((await publishedServer(stateDir))?.address ?? ''));
  expect(runsHere(leader)).toBe(true);

  owner.kill('SIGKILL');
  await once(owner, 'exit');
  await expect.poll(() => runsHere(leader), patiently).toBe(false);
  expect(await publishedServer(stateDir)).toBeNull();
  expect(await workflowType((await testServer(stateDir)).address)).toBe('unserved');
});

test('a damaged database is reported and left as it is', async () => {
  const stateDir = scratch();
  const damaged = 'not a database, '.repeat(100);
  writeFiles(stateDir, { 'temporal/history.db': damaged });

  await expect(startServer(stateDir, () => {})).rejects.toThrow(
    /history.db is damaged.*not a database/,
  );
  expect(readFileSync(join(stateDir, 'temporal', 'history.db'), 'utf8')).toBe(damaged);
});

test("a program that does not know the flag against the UI's news feed is started without it", async () => {
  const folder = scratch();
  const script = `#!/bin/sh
    case "$*" in *--ui-disable-news-fetch*)
      touch ${shellWord(join(folder, 'refused'))}
      echo 'Error: unknown flag: --ui-disable-news-fetch'; exit 1;;
    esac
    exec ${shellWord(await findTemporal(() => {}))} "$@"`;
  writeFileSync(join(folder, 'temporal'), script, { mode: 0o755 });
  vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());

  const { uiUrl } = await testServer();

  expect([readdirSync(folder).includes('refused'), (await fetch(uiUrl)).ok]).toEqual([true, true]);
});
