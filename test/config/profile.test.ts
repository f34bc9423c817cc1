import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serverFromFlag, withServerFlags } from '../../config/ticket/mcp-servers.js';
import { profileFor } from '../../config/ticket/profile.js';
import { scratch, writeFiles } from '../support/scratch.js';

const CHT = { 'package.json': '{"name": "medic"}', 'api/a': '', 'sentinel/a': '', 'webapp/a': '' };

function repoWith(files: Record<string, string>) {
  const repo = scratch();
  writeFiles(repo, files);
  return repo;
}

test("takes the named profile, then the repo's own, then cht's, then an open one", async () => {
  const [plain, own] = [repoWith({}), repoWith({ ...CHT, '.cih/profile.yaml': 'name: ours' })];
  const nameFor = async (repo: string, named: string | null = null, env = {}) =>
    (await profileFor(repo, named, env)).name;

  expect(await nameFor(own, 'CHT')).toBe('cht');
  expect(await nameFor(own)).toBe('ours');
  expect(await nameFor(repoWith(CHT))).toBe('cht');
  expect(await nameFor(plain, null, { CHT_CORE_PATH: `${plain}/` })).toBe('cht');
  expect(await nameFor(plain, null, { CHT_CORE_PATH: own })).toBe('open');
  await expect(nameFor(plain, 'chtt')).rejects.toThrow('there is no profile "chtt"');
});

test('variables and flags give addresses, and no credential gets into the profile', async () => {
  const env = { MCP_SERVER_URL: 'http://docs.test/', DEEPWIKI_MCP_URL: 'http://a:b@wiki.test/' };
  const expected = [
    { name: 'docs', url: 'http://docs.test/' },
    { name: 'code-context', url: null, url_variable: 'DEEPWIKI_MCP_URL' },
  ];
  const { mcp_servers } = await profileFor(scratch(), 'cht', env);

  expect(mcp_servers).toMatchObject(expected);
  expect((await profileFor(scratch(), null, env)).mcp_servers).toMatchObject(expected);
  expect(withServerFlags(mcp_servers, ['docs=node a.js --b=c', 'x=$X'])).toMatchObject([
    { name: 'docs', url: null, command: 'node a.js --b=c', arguments: { maxResults: 5 } },
    expected[1],
    { name: 'x', url_variable: 'X', command: null },
  ]);
  expect(() => serverFromFlag('a=http://a.test/?token=b')).toThrow('seems to hold a credential');
  expect(() => serverFromFlag('a=localhost:3000/mcp')).toThrow('http or https');
  expect(() => serverFromFlag('http://a.test/?b=c')).toThrow('NAME=URL');
  await expect(profileFor(scratch(), null, { MCP_SERVER_URL: 'docs' })).rejects.toThrow('http');
});

test("a repo's profile starts a program only if it is named, and faults have lines", async () => {
  const servers = 'mcp_servers:\n  - { name: a, command: ./serve }\n';
  const repo = repoWith({ '.cih/profile.yaml': servers, 'bad.yaml': `${servers}  - name: a\n` });
  const named = (file: string) => profileFor(repo, join(repo, file), {});

  await expect(profileFor(repo, null, {})).rejects.toThrow('if you trust it, give --profile');
  expect((await named('.cih/profile.yaml')).mcp_servers).toMatchObject([{ command: './serve' }]);
  await expect(named('bad.yaml')).rejects.toThrow('bad.yaml:3: the server a is listed twice');
});

test("cht's compile command is only for a repo that has what it compiles", async () => {
  const projects = ['webapp/tsconfig.app.json', 'shared-libs/cht-datasource/tsconfig.build.json'];
  const whole = repoWith(Object.fromEntries(projects.map((path) => [path, '{}'])));

  expect((await profileFor(whole, 'cht', {})).compile_command).toMatch(/^tsc [^\n]*$/);
  expect((await profileFor(scratch(), 'cht', {})).compile_command).toBeNull();
});
