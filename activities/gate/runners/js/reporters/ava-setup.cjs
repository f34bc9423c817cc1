// Loaded into ava's workers. A file's tests all run at once, so probes are told only the file.
const { parentPort, workerData } = require('node:worker_threads');

let caller = '';
process[Symbol.for('cih.caller')] ??= () => caller;

if (parentPort) {
  const file = workerData?.options?.file;
  const { postMessage } = parentPort;
  parentPort.postMessage = (message, ...rest) => {
    if (message?.ava?.type === 'selected-test') caller = JSON.stringify([file]);
    return postMessage.call(parentPort, message, ...rest);
  };
} else {
  // A child process sends its messages late, so its imports cannot be told from its tests.
  process.once('message', (message) => {
    caller = JSON.stringify([message?.ava?.options?.file ?? '']);
  });
}
