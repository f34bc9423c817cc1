// Node takes a millisecond or two for each module, and a run loads hundreds of small ones. So the
// command is bundled into a few files. The library stays as the compiler left it.
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

/** The one package that is bundled too, since it is hundreds of modules itself. */
const BUNDLED = '@sinclair/typebox';

/** Replaces the compiled `cli/` with `main.js` and the parts that it loads on demand. */
export async function bundleCommand(root, folder) {
  const read = (...path) => readFileSync(join(root, ...path), 'utf8');
  const { dependencies } = JSON.parse(read('package.json'));
  rmSync(folder, { recursive: true, force: true });

  await build({
    absWorkingDir: root,
    entryPoints: ['cli/main.ts'],
    outdir: folder,
    chunkNames: 'parts/[name]-[hash]',
    external: Object.keys(dependencies).filter((name) => name !== BUNDLED),
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    // Failures reach Temporal under the names of their classes.
    keepNames: true,
    logLevel: 'warning',
  });
  appendFileSync(join(folder, 'main.js'), `/*!\n${read('node_modules', BUNDLED, 'license')}\n*/\n`);
}
