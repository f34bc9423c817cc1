import { delimiter } from 'node:path';
import { build } from './build.js';
import { installTestPython } from './python.js';

export default async function setUp() {
  build();
  process.env.PATH = [await installTestPython(), process.env.PATH].join(delimiter);
  // Plugins add half to each start of pytest, so only the tests about them load them.
  process.env.PYTEST_DISABLE_PLUGIN_AUTOLOAD = '1';
}
