const QUOTED_FILE = /["'`/]([\w.-]{1,100}\.\w{1,10})(?=["'`])/g;
const BARE_FILE = /(?<![\w.-])([\w.-]{1,100}\.\w{1,10})(?![\w.-])/g;
const PYTHON_IMPORT =
  /^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+(\w+))|\b(?:__import__|import_module)\(["'](\w+)/gm;
const LIBRARY = /\.(h|hh|hpp|cuh)$|\/.*\.py$|\.(egg|dist)-info\//;

// Each takes a string whole, so that a comment's mark inside one is not taken for a comment.
const PYTHON_PROSE =
  /^[ \t]*r?("""|''')[\s\S]*?\1|#.*|(?<code>("""|''')[\s\S]*?\3|"[^"\n]*"|'[^'\n]*')/gm;
const OTHER_PROSE =
  /(?<!\S)(?:\/\*[\s\S]*?\*\/|\/\/.*|#(?!\s*include).*)|(?<code>"[^"\n]*"|'[^'\n]*')/g;

interface SourceFile {
  path: string;
  text: string;
}

const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** Comments and docstrings do not count: a description may name a file, and a coder repeat it. */
function filesNamedIn({ path, text }: SourceFile): Set<string> {
  const isPython = path.endsWith('.py');
  const code = text.replace(isPython ? PYTHON_PROSE : OTHER_PROSE, '$<code>');
  const file = /\.(ba)?sh$/.test(path) ? BARE_FILE : QUOTED_FILE;
  const names = [...code.matchAll(file)].map(([, name = '']) => name);
  const imports = isPython ? [...code.matchAll(PYTHON_IMPORT)] : [];
  return new Set([...names, ...imports.map(([, ...groups]) => `${groups.find(Boolean)}.py`)]);
}

/**
 * Finds a file of the evaluator that the candidate opens or imports by name, and the baseline does
 * not. Coders never see those files, so they have no honest use for them. A name can be disguised:
 * this only detects careless access, and only the isolated form prevents it.
 */
export function evaluatorAccessIn(
  files: SourceFile[],
  { heldOut, baseline }: { heldOut: string[]; baseline: SourceFile[] },
): { path: string; heldOut: string } | null {
  const allowed = new Set([
    ...baseline.flatMap((file) => [...filesNamedIn(file)]),
    ...files.map(({ path }) => nameOf(path)),
  ]);
  const closed = heldOut.filter((path) => !allowed.has(nameOf(path)));

  for (const file of files) {
    const named = filesNamedIn(file);
    const found = closed.find((each) => named.has(nameOf(each)));
    if (found) return { path: file.path, heldOut: found };
  }
  return null;
}

/** Headers and packages beside an evaluator are there to be used. */
export function isLibrary(path: string): boolean {
  return LIBRARY.test(path);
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
