// Finds where a test's title comes from, in the text of a file of any language.

/** The fixed parts of a title as the source spells it. A value goes between each two. */
export type Title = string[];

const STRING = /'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?:\\.|[^`\\])*`/.source;
const TERM = `${STRING}|[\\w$][\\w$.[\\]]*(?:\\([^()]*\\))?`;
const DECLARES =
  /\b(?:it|test|describe|suite|context|specify|DisplayName)(?:\.\w+)*(?:\(| (?=['"]))/.source;
/** The second way to declare is the call that follows a table, as in `test.each(rows)(title)`. */
const TITLE = new RegExp(
  `(?:${DECLARES}|([)\`]\\())\\s*((?:${TERM})(?:\\s*\\+\\s*(?:${TERM}))*)`,
  'g',
);
const VALUE = '\0';

export function titlesIn(text: string): Title[] {
  return [...text.matchAll(TITLE)].map(([, afterTable, expression = '']) => {
    const spelled = (expression.match(new RegExp(TERM, 'g')) ?? [])
      .map((term) => (/^['"`]/.test(term) ? term.slice(1, -1) : VALUE))
      .join('')
      .replace(/[$#]\{[^}]*\}/g, VALUE)
      .replace(/\\(['"`\\])/g, '$1');
    return (afterTable ? spelled.replace(/%[a-zA-Z#$]|\$[\w#]+(\.\w+)*/g, VALUE) : spelled).split(
      VALUE,
    );
  });
}

function makes([first = '', ...rest]: Title, name: string): boolean {
  if (rest.length === 0 || !name.startsWith(first)) return name === first;
  let at = first.length;
  for (const part of rest.slice(0, -1)) {
    at = name.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return name.slice(at).endsWith(rest.at(-1) ?? '');
}

const fixedLength = (title: Title): number => title.join('').length;

/** The title that spells most of this name. Undefined if none spells any of it. */
export function titleOf(name: string, titles: Title[]): Title | undefined {
  // Some reporters put the titles of a test's groups in front of its own.
  const outer = titles.find((title) => title.length === 1 && name.startsWith(`${title[0]} `));
  const inner = outer && titleOf(name.slice(fixedLength(outer) + 1), titles);
  const matching = titles.filter((title) => makes(title, name)).concat(inner ? [inner] : []);
  const [best] = matching.sort((a, b) => fixedLength(b) - fixedLength(a));
  return best && /\S/.test(best.join('')) ? best : undefined;
}

export function isQuotedIn(text: string, name: string): boolean {
  return ["'", '"', '`'].some((quote) => text.includes(quote + name + quote));
}
