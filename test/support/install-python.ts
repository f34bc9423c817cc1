// .ci/run starts this beside its other installs. In the tests' set-up, every test would wait for it.
import { installTestPython } from './python.js';

await installTestPython();
