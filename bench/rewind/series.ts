import { readFileSync } from 'node:fs';
import { packageFile } from '../../system/paths.js';

export interface Fix {
  commit: string;
  tests: string[];
}

export interface Series {
  repo: string;
  rewind: string;
  /** The last commit that was searched for fixes. Every fix's tests pass there. */
  until: string;
  /** What the suite needs, beside the project's own dependencies. */
  packages: string[];
  fixes: Fix[];
}

export function seriesOf(name: string): Series {
  const file = packageFile('bench', 'rewind', 'series.json');
  const all: Record<string, Series> = JSON.parse(readFileSync(file, 'utf8')).series;
  const series = all[name];
  if (!series) throw new Error(`no series "${name}"; there are ${Object.keys(all).join(', ')}`);
  return series;
}
