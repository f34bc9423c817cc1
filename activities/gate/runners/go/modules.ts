// go fetches what go.mod asks for into its own cache, so an install only has to show that it can.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { addedIn, type Dependency, droppedIn } from '../../../../rules/gate/dependencies.js';
import { shellWord } from '../../../../rules/text.js';
import { sha256 } from '../../../../system/sha256.js';
import { shell } from '../../../process/run.js';
import { launch, outputTail } from '../../launch.js';
import { readable } from '../reported.js';
import type { Installer, TestCheckout } from '../runner.js';

/** The answer of a registry or a repository, or a fault in the manifest itself. */
const REFUSED =
  /: (404|410)\b|unknown revision|no such file or directory|checksum mismatch|errors parsing go\.mod|malformed go\.sum|updates to go\.mod needed/;

/** Each directive, whether it stands alone or in a block. */
export function directivesIn(text: string): Omit<Dependency, 'file'>[] {
  let block = '';
  return text.split('\n').flatMap((line): Omit<Dependency, 'file'>[] => {
    const words = line.replace(/\/\/.*/, '').match(/[()]|[^\s()"]+/g) ?? [];
    const [group = '', ...rest] = block ? [block, ...words] : words;
    if (rest[0] === '(' || rest[0] === ')') block = rest.at(-1) === '(' ? group : '';
    if (rest.length === 0 || /[()]/.test(rest[0] ?? '')) return [];
    const text = rest.join(' ');
    if (group === 'require') return [{ group, name: rest[0] ?? '', text, kind: 'required' }];
    // With no name, a `replace` and the like are left to the reviewer.
    return [{ group, name: /^(go|toolchain)$/.test(group) ? group : '', text, kind: 'pin' }];
  });
}

export function installerFor(go: string): Installer {
  async function run(words: string, checkout: TestCheckout, prefix = '') {
    const timeoutSeconds = checkout.project.settings.test_timeout;
    const result = await launch(checkout, {
      argv: shell(`${prefix}${go} ${words}`),
      timeoutSeconds,
    });
    return { ...result, said: readable(outputTail(result), checkout) };
  }

  /** After a proxy's "not found", go tries the module's own host, whose silence would hide that. */
  async function refusalIn(said: string, checkout: TestCheckout): Promise<string | null> {
    if (REFUSED.test(said)) return said;
    const proxies = (await run('env GOPROXY', checkout)).stdout.trim();
    const [, remote] = /^(.*https?:.*)[,|]direct$/.exec(proxies) ?? [];
    if (!remote) return null;
    const again = await run('mod download', checkout, `export GOPROXY=${shellWord(remote)}; `);
    return REFUSED.test(again.said) ? again.said : null;
  }

  return {
    isManifest: (file) => file === 'go.mod' || file === 'go.sum',
    withDependencies: (_, __, changed) => changed,

    async read(file, text) {
      if (file === 'go.mod') return directivesIn(text).map((entry) => ({ ...entry, file }));
      const sums = sha256(text.split(/\s+/).join(' ')).slice(0, 8);
      return [{ file, group: '', name: file, text: `checksums ${sums}`, kind: 'pin' }];
    },

    async install(declared, _, checkout) {
      const isVendored = existsSync(join(checkout.cwd, 'vendor', 'modules.txt'));
      const result = isVendored ? null : await run('mod download', checkout);
      if (result && result.exitCode !== 0) {
        const refusal = await refusalIn(result.said, checkout);
        return { kind: refusal ? 'unsatisfiable' : 'unavailable', cause: refusal ?? result.said };
      }
      const added = addedIn(declared).filter(({ kind }) => kind === 'required');
      return {
        kind: 'installed',
        added: added.map(({ text }) => text),
        hidden: droppedIn(declared),
        unchecked: [],
      };
    },
  };
}
