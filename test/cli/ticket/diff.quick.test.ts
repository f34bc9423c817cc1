import { expect, test } from 'vitest';
import { printDiff } from '../../../cli/ticket/diff.js';

const PATCH = [
  'diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\r\n+\t\u001b[2Knew\u202e',
  'diff --git a/b b/b\nnew file mode 100755\nBinary files /dev/null and b/b differ\n',
].join('\n');

function printed(isTTY: boolean, env = {}) {
  const chunks: string[] = [];
  printDiff(PATCH, { isTTY, write: (chunk) => chunks.push(String(chunk)) > 0 }, env);
  return chunks.join('');
}

test('spells control characters out, and colours only for a terminal', () => {
  expect(printed(false)).toBe(
    'a  +1 -1\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old^M\n+\t^[[2Knew<U+202E>\n\nb, new, executable, binary  +0 -0\n\n2 files changed, +1 -1\n',
  );
  expect(printed(true, { NO_COLOR: '1' })).toBe(printed(false));
  expect(printed(true)).toContain('\u001b[31m-old^M\u001b[0m\n\u001b[32m+');
});
