// How the report's cost grows with the run. Needs chromium on PATH: npx tsx bench/report.ts

import { launchChromium } from '../test/support/browser.js';
import { PATCH, sampleRun } from '../test/views/report/sample-run.js';
import { renderReport } from '../views/report/index.js';

const REPEATS = 5;

async function medianMs(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return Math.round(times.sort((a, b) => a - b)[Math.floor(REPEATS / 2)] ?? Number.NaN);
}

const browser = await launchChromium();
const page = await browser.newPage();
const results = [];

for (const iterations of [30, 300]) {
  const view = sampleRun({ iterations });
  const render = () => renderReport(view, async () => PATCH);
  const report = await render();
  results.push({
    iterations,
    kilobytes: Math.round(Buffer.byteLength(report) / 1000),
    render_ms: await medianMs(render),
    open_ms: await medianMs(async () => {
      await page.setContent(report);
      await page.evaluate('document.body.offsetHeight');
    }),
  });
}

await browser.close();
console.table(results);
