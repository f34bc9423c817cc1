import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { snapshot } from '../../../activities/git/index.js';
import { applyChange } from '../../../activities/ticket/apply.js';
import { needs } from '../../support/needs.js';
import { commit, git, newRepo } from '../../support/repo.js';
import { scratch, writeFiles } from '../../support/scratch.js';
import { cloned } from '../git/cloned.js';

/** Every file, link and folder but `.git`. */
function contents(root: string, folder = ''): Record<string, string> {
  const at = (path: string) => Buffer.from(`${root}/${path}`, 'latin1');
  const paths = fs.readdirSync(at(folder), 'latin1').map((name) => join(folder, name));
  const entries = paths
    .filter((path) => path !== '.git')
    .map((path) => {
      const entry = fs.lstatSync(at(path));
      if (entry.isDirectory()) return { [path]: 'folder', ...contents(root, path) };
      if (entry.isSymbolicLink()) return { [path]: `-> ${fs.readlinkSync(at(path))}` };
      return { [path]: `${entry.mode & 0o100 ? '* ' : ''}${fs.readFileSync(at(path), 'latin1')}` };
    });
  return Object.assign({}, ...entries);
}

async function changed(repo: string, edit: (root: string) => void) {
  const { project, base, scope, open } = await cloned(repo);
  const root = await open();
  edit(root);
  const input = { project, base, commit: await snapshot(project, 'team', base) };
  return { input, scope, wanted: contents(root), apply: () => applyChange(input, scope) };
}

const remove = (root: string, ...paths: string[]) => {
  for (const path of paths) fs.rmSync(join(root, path), { recursive: true });
};

test('writes every kind of change, and nothing in .git', async () => {
  const names = ['edit', 'old/deep/name', 'run', 'file', 'folder/a', 'Case', 'link', 'same', 'own'];
  const repo = newRepo(Object.fromEntries(names.map((name) => [name, `${name}\n`])));
  const { apply, wanted } = await changed(repo, (root) => {
    remove(root, 'old', 'file', 'folder', 'Case', 'link');
    writeFiles(root, { edit: 'new', 'new/name': 'old/deep/name\n', 'file/a': '', folder: 'f' });
    writeFiles(root, { case: 'Case\n', same: 'both', '-a "b"\n\\é*': 'odd' });
    fs.writeFileSync(Buffer.from(`${root}/\xff.png`, 'latin1'), Buffer.of(0, 255, 13, 10));
    fs.chmodSync(join(root, 'run'), 0o755);
    fs.symlinkSync('../nowhere', join(root, 'link'));
  });
  writeFiles(repo, { same: 'both', own: 'mine', notes: 'mine' });
  fs.chmodSync(join(repo, 'edit'), 0o600);
  const gitFolder = contents(join(repo, '.git'));

  const result = await apply();

  expect(result).toHaveProperty(
    'files',
    expect.arrayContaining([{ path: '-a "b"\n\\é*', status: 'added', mode: '100644' }]),
  );
  expect(contents(repo)).toEqual({ ...wanted, own: 'mine', notes: 'mine' });
  expect(fs.statSync(join(repo, 'edit')).mode & 0o777).toBe(0o600);
  expect(contents(join(repo, '.git'))).toEqual(gitFolder);

  writeFiles(repo, { edit: 'edited afterwards' });
  expect(await apply()).toEqual(result);
  expect(contents(repo).edit).toBe('edited afterwards');
});

test('names every file that the user changed, writes nothing, and can be tried again', async () => {
  const names = ['committed', 'deleted', 'edited', 'fine', 'linked/a', 'mode'];
  const repo = newRepo(Object.fromEntries([...names, 'folder/a'].map((name) => [name, 'old'])));
  const { apply, wanted, input } = await changed(repo, (root) => {
    remove(root, 'folder');
    const all = [...names, 'created', 'folder', 'linked/b'];
    writeFiles(root, Object.fromEntries(all.map((name) => [name, 'new'])));
  });
  commit(repo, { committed: 'mine' });
  writeFiles(repo, { deleted: null, edited: 'mine', created: 'mine', 'folder/mine': 'mine' });
  fs.chmodSync(join(repo, 'mode'), 0o755);
  const elsewhere = join(scratch(), 'moved');
  fs.renameSync(join(repo, 'linked'), elsewhere);
  fs.symlinkSync(elsewhere, join(repo, 'linked'));
  const before = contents(repo);

  const result = await apply();

  if (result.kind !== 'conflict') return expect.unreachable();
  expect(result.paths.toSorted().join(' ')).toBe(
    'committed created deleted edited folder/mine linked linked/a mode',
  );
  expect(result.reason).toMatch(/created was created\n {2}deleted was deleted/);
  expect(contents(repo)).toEqual(before);
  expect(contents(elsewhere)).toEqual({ a: 'old' });

  git(repo, 'clean', '-fd');
  git(repo, 'reset', '--hard', input.base);
  expect(await apply()).toMatchObject({ kind: 'applied' });
  expect(contents(repo)).toEqual(wanted);
});

test.runIf(needs('git-lfs'))("keeps to the user's line endings and LFS", async () => {
  const attributes = '*.bin filter=lfs -text\n*.sh eol=lf\n';
  const repo = newRepo({ '.gitattributes': attributes, 'a.txt': 'a\n', 'a.sh': 'a\n' });
  git(repo, 'lfs', 'install', '--local');
  commit(repo, { 'big.bin': 'big\n' });
  git(repo, 'config', 'core.autocrlf', 'true');
  remove(repo, 'a.txt');
  git(repo, 'checkout', 'a.txt');
  const { apply } = await changed(repo, (root) =>
    writeFiles(root, { 'a.txt': 'b\n', 'new.txt': 'c\n', 'a.sh': 'b\n', 'big.bin': 'bigger\n' }),
  );
  expect(contents(repo)['a.txt']).toBe('a\r\n');

  expect(await apply()).toMatchObject({ kind: 'applied' });
  expect(contents(repo)).toMatchObject({
    'a.txt': 'b\r\n',
    'new.txt': 'c\r\n',
    'a.sh': 'b\n',
    'big.bin': 'bigger\n',
  });
});

async function killable() {
  const repo = newRepo({ a: 'old', 'b/inner': 'old', c: 'old' });
  const change = await changed(repo, (root) => {
    remove(root, 'b', 'c');
    writeFiles(root, { a: 'new', b: 'new', 'c/inner': 'new' });
  });
  return { ...change, repo, before: contents(repo) };
}

/** Returns the signal that ended it. */
function applyInChild(input: object, order: number | string) {
  const script = join(import.meta.dirname, 'killed-apply.mjs');
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  const args = [input, order].map((value) => JSON.stringify(value));
  const ran = spawnSync(process.execPath, [script, ...args], { env });
  expect(ran.stderr.toString()).toBe('');
  return ran.signal;
}

test('after a kill at any step, a repeat finishes, or undoes it if a file was touched', async () => {
  const { repo, input, apply, before, wanted } = await killable();
  const copies = scratch();
  applyInChild(input, copies);
  expect(contents(repo)).toEqual(wanted);
  const restore = (call: string) => {
    for (const folder of [repo, join(input.project.stateDir, 'applying')]) {
      fs.rmSync(folder, { recursive: true });
      fs.cpSync(join(copies, call, basename(folder)), folder, { recursive: true });
    }
  };
  const seen = new Set<string>();

  for (const call of fs.readdirSync(copies)) {
    restore(call);
    seen.add(JSON.stringify(contents(repo)));
    expect(await apply()).toMatchObject({ kind: 'applied' });
    expect(contents(repo)).toEqual(wanted);

    restore(call);
    writeFiles(repo, { a: 'mine' });
    expect(await apply()).toMatchObject({ kind: 'conflict', paths: ['a'] });
    expect(contents(repo)).toEqual({ ...before, a: 'mine' });
  }
  expect(seen.size).toBe(8);
});

const OTHER_DEVICE = '/dev/shm';

test.runIf(fs.existsSync(OTHER_DEVICE))(
  'resumes after a kill, with its state on another device',
  async () => {
    const { repo, input, scope, wanted } = await killable();
    const stateDir = fs.mkdtempSync(join(OTHER_DEVICE, 'cih-test-'));
    onTestFinished(() => fs.rmSync(stateDir, { recursive: true }));
    fs.cpSync(input.project.stateDir, stateDir, { recursive: true });
    const moved = { ...input, project: { ...input.project, stateDir } };

    expect(applyInChild(moved, 6)).toBe('SIGKILL');
    expect(git(repo, 'status', '--porcelain')).not.toContain('.cih');
    expect(await applyChange(moved, scope)).toMatchObject({ kind: 'applied' });
    expect(contents(repo)).toEqual(wanted);
  },
);
