/** Grammar, a ticket's headings, filler, and the verbs of any change. */
const STOP_WORDS = new Set(
  `a about after all also an and any are as at be because been before being both but by can could
  did do does each for from had has have how if in into is it its may more most must need needs no
  not of on only or other our should so some such than that the their them then there these they
  this those to under up use used using was we were what when where which while who will with
  without would you your acceptance constraints context criteria description references
  requirements technical http https www com
  actually already always better completely correctly currently even ever every existing fully just
  keep like make never now often please properly really same simply still too very well
  add added adds change changes fix fixed fixes handle handling issue support update updates work works`.split(
    /\s+/,
  ),
);

/** Words, with the parts of a name such as `contactTypes` beside the whole. */
export function wordsIn(text: string): string[] {
  return (text.match(/[\p{L}\p{N}]+/gu) ?? []).flatMap((word) => {
    const parts = word.split(/(?<=\p{Ll})(?=\p{Lu})/u);
    return parts.length > 1 ? [word, ...parts] : [word];
  });
}

/** One form for `cache`, `caches`, `cached` and `caching`; null for a stop word. */
export function stem(word: string): string | null {
  const lower = word.toLowerCase();
  if (lower.length < 2 || STOP_WORDS.has(lower)) return null;
  return lower
    .replace(/(?<=..)ie[sd]$/, 'y')
    .replace(/(?<=..[^su])s$/, '')
    .replace(/(?<=...)(ing|ed|e)$|(?<=..[st])ion$/, '')
    .replace(/(?<=..)([bdgmnprt])\1$/, '$1');
}

/** A name that is safe for a file or a folder; empty if the text has no letter or digit. */
export function slug(text: string, longest = 50): string {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const letters = [...words.join('-')];
  if (letters.length <= longest) return letters.join('');
  return letters
    .slice(0, longest + 1)
    .join('')
    .replace(/-[^-]*$|.$/u, '');
}
