// Runs before each test file, inside jest's sandbox, and tells probes which test is running.
const { beforeAll, expect } = globalThis.expect ? globalThis : require('@jest/globals');

let caller = '';
globalThis[Symbol.for('cih.caller')] = () => caller;
process[Symbol.for('cih.caller')] = () => caller;

/** jest-circus reads a test's or a hook's `fn` just before it calls it. */
function watch(runnable, text) {
  let { fn } = runnable;
  Object.defineProperty(runnable, 'fn', {
    get() {
      caller = text;
      return fn;
    },
    set(replacement) {
      fn = replacement;
    },
  });
}

function watchAll(block, file, names) {
  for (const hook of block.hooks) watch(hook, '');
  for (const child of block.children) {
    const path = [...names, child.name];
    if (child.children) watchAll(child, file, path);
    else watch(child, JSON.stringify(child.concurrent ? [file] : [file, path.join(' > ')]));
  }
}

beforeAll(() => {
  const file = expect.getState().testPath;
  const key = Object.getOwnPropertySymbols(globalThis).find(
    ({ description }) => description === 'JEST_STATE_SYMBOL',
  );
  const root = key && globalThis[key].rootDescribeBlock;
  if (root?.children) watchAll(root, file, []);
  else caller = JSON.stringify([file]);
});
