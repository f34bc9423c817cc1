// Simulates the benchmark comparison: npx tsx bench/noise.ts [RACES] [ANOTHER/rules/noise.ts]
import { resolve } from 'node:path';
import { race } from '../rules/noise.js';
import { NOISES, type Simulation, simulate } from '../test/support/noise.js';

const [races = '100000', other] = process.argv.slice(2);
const rule: typeof race = other ? (await import(resolve(other))).race : race;

const USES = {
  optimize: { repeats: 5, goal: { direction: 'minimize', margin: 0.005 } },
  perf: { repeats: 0, goal: { direction: 'minimize', margin: 0.05 } },
} as const;

async function cell(simulation: Simulation, digits: number): Promise<string> {
  const { wins, rounds } = await simulate(simulation, rule);
  return `${(100 * wins).toFixed(digits)}% (${(2 * rounds).toFixed(0)})`;
}

console.log('The share of challengers that win, and in brackets the mean number of runs.\n');
console.log('| use | noise | equal | 10% better | 30% better |\n|---|---|---|---|---|');
for (const [use, settings] of Object.entries(USES)) {
  for (const noise of Object.keys(NOISES) as Simulation['noise'][]) {
    const cells = [await cell({ ...settings, noise, truth: 1, races: Number(races) }, 3)];
    for (const truth of [0.9, 0.7])
      cells.push(
        await cell({ ...settings, noise, truth, races: Math.min(Number(races) / 20, 1000) }, 0),
      );
    console.log(`| ${use} | ${noise} | ${cells.join(' | ')} |`);
  }
}
