// Works around a bug in `npm install -g GIT_URL` (https://github.com/npm/cli/issues/4148). To
// prepare its temporary clone, npm starts a second npm, which inherits -g and so puts a link to the
// clone where the package is about to be unpacked. This puts the empty folder back.
//
// It relies on `bundleDependencies` in package.json: npm unpacks a package that bundles anything
// before its dependencies, whose files the second npm would otherwise throw away.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const { _PACOTE_NO_PREPARE_: inClone, npm_config_global_prefix: prefix } = process.env;

if (inClone && prefix) {
  const clone = realpathSync(fileURLToPath(new URL('..', import.meta.url)));
  const installed = join(prefix, 'lib', 'node_modules', 'cih-temporal');
  if (existsSync(installed) && realpathSync(installed) === clone) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
