// A run's output is the candidate's to forge. So no text of it is passed on: a type is one of at
// most 64 known names, and a place is one of a few parts of the coder's own files.

export interface Source {
  path: string;
  text: string;
}

export interface ErrorPlace {
  path: string;
  line: number;
}

export interface ReportedError {
  type?: string;
  /** As the output claims it, in one of the candidate's files. */
  place?: ErrorPlace;
}

const TYPES = [
  ...`Arithmetic Assertion Attribute Axis EOF FileNotFound FloatingPoint Import Indentation Index
  JSONDecode Key LinAlg Lookup Memory ModuleNotFound Name NotImplemented OS Overflow Permission Qhull
  Range Recursion Reference Runtime Syntax Tab Timeout Type UnboundLocal UnicodeDecode UnicodeEncode
  Value ZeroDivision`
    .split(/\s+/)
    .map((name) => `${name}Error`),
  'Exception',
  'StopIteration',
];
const MOST_OWN_TYPES = 16;
const LONGEST_OUTPUT = 100_000;

const TYPE = /^[ |]*(?:[\w.]{1,200}\.)?(\w{1,100})(?::|$)/gm;
const OWN_TYPE = /^[ \t]*(?:export )?class (\w+)(?: ?\(| extends )[\w.]*(?:Error|Exception)\b/gm;
const PYTHON_FRAME = /^[ |]*File "(?<path>[^"\n]+)", line (?<line>\d+)/gm;
/** As Node, Go, Rust, Ruby, the shells and C's `assert` write it. */
const OTHER_FRAME =
  /(?<![\w./@+-])(?<path>[\w./@+-]+):(?: line | )?(?<line>\d+)(?!\d|[^\n]{0,80}warning)/gi;

/** The error that an output reports. Its paths must be relative to the candidate's root. */
export function errorIn(output: string, sources: Source[]): ReportedError {
  const text = output.slice(-LONGEST_OUTPUT);
  const paths = new Set(sources.map(({ path }) => path));
  const framesOf = (pattern: RegExp) =>
    [...text.matchAll(pattern)].flatMap(({ groups = {}, index }) => {
      const path = (groups.path ?? '').replace(/^(\.\/)+/, '');
      return paths.has(path) ? { place: { path, line: Number(groups.line) }, index } : [];
    });
  // Python lists the innermost call last, and then the type. The others begin with both.
  const python = framesOf(PYTHON_FRAME).at(-1);
  const place = (python ?? framesOf(OTHER_FRAME)[0])?.place;

  const own = sources.flatMap((source) => [...source.text.matchAll(OWN_TYPE)]);
  const known = [...TYPES, ...own.slice(0, MOST_OWN_TYPES).map(([, name]) => name)];
  const type = [...text.slice(python?.index).matchAll(TYPE)]
    .map(([, name]) => name)
    .find((name) => known.includes(name));
  // Outside the candidate, a failed assertion only means a wrong answer.
  return { type: place || type !== 'AssertionError' ? type : undefined, place };
}

/**
 * Words for a place, or null if no code is there. The lines of code are divided into at most `parts`
 * parts, so that padding a file does not let the answer carry more.
 */
export function describePlace(place: ErrorPlace, sources: Source[], parts: number): string | null {
  const code = sources
    .filter(({ text }) => !text.includes('\0'))
    .flatMap(({ path, text }) =>
      text
        .split('\n')
        .flatMap((each, at) => (/^\s*($|#|\/\/)/.test(each) ? [] : { path, line: at + 1 })),
    );
  const at = code.findIndex(({ path, line }) => path === place.path && line === place.line);
  if (at < 0) return null;

  const size = Math.ceil(code.length / parts);
  const start = at - (at % size);
  const part = code.slice(start, start + size).filter(({ path }) => path === place.path);
  const [first, last] = [part[0]?.line, part.at(-1)?.line];
  return `${first === last ? `at line ${first}` : `in lines ${first} to ${last}`} of ${place.path}`;
}
