import {
  type Coverage,
  type Part,
  type ProbeResults,
  TESTS_PER_LINE,
  type Unwatched,
} from '../../../../rules/gate/outcomes.js';

export type ProbeLogEntry =
  | { event: 'probed'; file: string; lines: number[]; parts: Omit<Part, 'tests'>[] }
  | { event: 'ran'; file: string; line: number; part: number | null; test: string }
  | ({ event: 'unwatched' } & Unwatched);

const fileOf = (id: string): string | undefined => id.split('::', 1)[0];

/** Keeps the first few tests, and after those the first of each file. */
function addTest(tests: string[], id: string): void {
  if (!id || tests.includes(id)) return;
  if (!tests.slice(TESTS_PER_LINE - 1).some((other) => fileOf(other) === fileOf(id)))
    tests.push(id);
}

/** What the probes have reported, over all the processes of one run. */
export class ProbeLog {
  readonly statements: Record<string, number[]> = {};
  private readonly coverage: Coverage = {};
  private readonly parts: Record<string, Part[]> = {};
  private readonly outside: Record<string, Set<number>> = {};
  private readonly unwatched = new Map<string, Unwatched>();

  apply(entry: ProbeLogEntry): void {
    if (entry.event === 'probed') {
      this.statements[entry.file] = entry.lines;
      this.parts[entry.file] ??= entry.parts.map((part) => ({ ...part, tests: null }));
    } else if (entry.event === 'unwatched') {
      const { path, lines, why } = entry;
      this.unwatched.set(`${lines} ${path}`, { path, lines, why });
    } else if (entry.part === null) {
      this.cover(entry.file, entry.line, entry.test);
    } else {
      const part = this.parts[entry.file]?.[entry.part];
      if (!part) return;
      part.tests ??= [];
      addTest(part.tests, entry.test);
    }
  }

  results(): ProbeResults {
    const outside = Object.entries(this.outside).map(([path, lines]) => [path, [...lines]]);
    return {
      coverage: this.coverage,
      parts: this.parts,
      ranOutsideTests: Object.fromEntries(outside),
      unwatched: [...this.unwatched.values()],
    };
  }

  private cover(file: string, line: number, test: string): void {
    this.coverage[file] ??= {};
    this.coverage[file][line] ??= [];
    addTest(this.coverage[file][line], test);
    if (test) return;
    this.outside[file] ??= new Set();
    this.outside[file].add(line);
  }
}
