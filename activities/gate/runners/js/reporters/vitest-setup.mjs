// Runs before each test file, in vitest's worker, and tells probes which test is running.
let last;
let text = '';

function namesOf(task) {
  return task && !task.filepath && task.name !== '' ? [...namesOf(task.suite), task.name] : [];
}

process[Symbol.for('cih.caller')] = () => {
  const { current: task, filepath } = globalThis.__vitest_worker__ ?? {};
  if (!task) return '';
  // The worker knows only the last of the concurrent tests to start or end.
  const isConcurrent = (test) => test.concurrent && test.result?.state === 'run';
  if (task.concurrent || task.tasks?.some(isConcurrent)) return JSON.stringify([filepath]);
  const hooks = task.result?.hooks;
  if (task.tasks || hooks?.beforeEach === 'run' || hooks?.afterEach === 'run') return '';
  if (task !== last) [last, text] = [task, JSON.stringify([filepath, namesOf(task).join(' > ')])];
  return text;
};
