import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadDotEnv, readDotEnv, settingsFromEnv, typosInDotEnv } from '../../config/dot-env.js';
import { scratch, writeFiles } from '../support/scratch.js';

test('reads only the known keys with real values, and the environment wins', async () => {
  const folder = scratch();
  expect(await readDotEnv(folder)).toEqual({});
  const lines = [
    '\uFEFFllm_provider=Claude-CLI # ours',
    'export CHT_CORE_PATH="cht core"',
    'ANTHROPIC_API_KEY=your_api_key_here',
    'ANTHROPIC_BASE_URL=http://elsewhere.test',
    'MCP_SERVER_URL=http://file.test',
  ];
  writeFileSync(join(folder, '.env'), lines.join('\r\n'), 'utf16le');
  const env = { MCP_SERVER_URL: 'http://real.test', LLM_PROVIDER: '' };

  await loadDotEnv(folder, env);

  expect(await readDotEnv(folder)).not.toHaveProperty('ANTHROPIC_API_KEY');
  expect(env).toEqual({
    MCP_SERVER_URL: 'http://real.test',
    LLM_PROVIDER: 'Claude-CLI',
    CHT_CORE_PATH: join(folder, 'cht core'),
  });
  expect(settingsFromEnv(env)).toEqual({ agent: 'claude', target_repo: join(folder, 'cht core') });
});

test('a provider names the agent', () => {
  const api = { LLM_PROVIDER: 'anthropic', LLM_MODEL: 'm', CHT_CORE_PATH: '/path/to/cht-core' };

  expect(settingsFromEnv(api)).toEqual({ agent: 'api', model: 'anthropic/m' });
  expect(settingsFromEnv({})).toEqual({});
  expect(() => settingsFromEnv({ LLM_PROVIDER: 'other' })).toThrow('anthropic or claude-cli');
});

test.each([
  ['anthropic', 'made-up'],
  ['claude-cli', undefined],
])("with %s, the file's key is %s", async (provider, key) => {
  const folder = scratch();
  writeFileSync(join(folder, '.env'), 'ANTHROPIC_API_KEY=made-up');
  const env: NodeJS.ProcessEnv = { LLM_PROVIDER: provider };

  await loadDotEnv(folder, env);

  expect(env.ANTHROPIC_API_KEY).toBe(key);
});

test("a misspelt key is named, and another program's is not", async () => {
  const folder = scratch();
  writeFiles(folder, { '.env': 'llm_modle=x\nllm_provider=anthropic\nDATABASE_URL=y\n' });

  expect(await typosInDotEnv(folder)).toEqual([
    '.env: LLM_MODLE is not a known key (the nearest is LLM_MODEL)',
  ]);
});
