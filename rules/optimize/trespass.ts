const QUOTED_FILE = /["'`/]([\w.-]{1,100}\.\w{1,10})(?=["'`])/g;
const PYTHON_IMPORT =
  /^[ \t]*(?:from|import)[ \t]+(\w+)|\b(?:__import__|import_module)\(["'](\w+)/gm;
const COMMENT = /^[ \t]*(#(?!\s*include)|\/\/|\* ).*$/gm;
const HEADER = /\.(h|hh|hpp|cuh)$/;

const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

function filesNamedIn(text: string): Set<string> {
  const code = text.replace(COMMENT, '');
  const quoted = [...code.matchAll(QUOTED_FILE)].map(([, name = '']) => name);
  const imported = [...code.matchAll(PYTHON_IMPORT)].map(([, one, other]) => `${one ?? other}.py`);
  return new Set([...quoted, ...imported]);
}

/**
 * Finds a file of the evaluator that the candidate opens or imports by name, and the baseline does
 * not. Coders never see those files, so they have no honest use for them. A name can be disguised:
 * this is a tripwire, and only the isolated form is a wall.
 */
export function trespassIn(
  files: { path: string; text: string }[],
  { heldOut, baseline }: { heldOut: string[]; baseline: string },
): { path: string; heldOut: string } | null {
  const allowed = new Set([...filesNamedIn(baseline), ...files.map(({ path }) => nameOf(path))]);
  // A module in a folder of its own is not what a plain import of that name finds.
  const isReachable = (path: string): boolean => !/\/.*\.py$/.test(path) && !HEADER.test(path);
  const closed = heldOut.filter((path) => !allowed.has(nameOf(path)) && isReachable(path));

  for (const { path, text } of files) {
    const named = filesNamedIn(text);
    const found = closed.find((each) => named.has(nameOf(each)));
    if (found) return { path, heldOut: found };
  }
  return null;
}

/** Whether an interpreter could load this file without being told its path. */
export function isImportable(path: string): boolean {
  return /\.(py|pyc|pth|so)$|(^|\/)node_modules\//.test(path);
}

/** Whether Python would import this file in the place of one of the others. */
export function shadows(path: string, others: string[]): boolean {
  const module = path
    .replace('__pycache__/', '')
    .replace(/\.[^/]*$/, '')
    .replace(/\/__init__$/, '');
  return others.includes(`${module}.py`);
}
