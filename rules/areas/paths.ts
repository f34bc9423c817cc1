// What a path says of a file, in any language. The workflow uses this too, so it needs no library.

const SOURCE =
  /\.(py[wx]?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|groovy|clj[cs]?|cs|fs|vb|swift|mm?|c|h|[ch](c|h|pp|xx)|cu|zig|nim|d|rb|php|p[lm]|lua|r|jl|dart|exs?|erl|hs|ml|f(90|95)?|(ba|z)?sh|ps1|sql|sol|vy|move|cairo|elm|purs|res|coffee|astro|cr|v|sv|vhdl?|tcl|rkt|scm|lisp|el|pas|ad[abs]|cob|gd|hx|cuh|glsl|hlsl|wgsl|s|asm|awk|tf|nix)$/i;
const TEST =
  /(^|\/)(tests?|__tests__|testdata|e2e)(\/|$)|(^|\/)(test_[^/]*|tests?\.py|conftest\.py|spec\/.*\.rb)$|([._-]tests?|\.spec|[a-z\d]Tests?)\.\w+$|_spec\.(rb|lua|js)$/;
const CHANGELOG =
  /(^|\/)(change-?log|changes|history|news|release[-_]?notes|whats-?new)(\.(md|rst|txt|adoc))?$|(^|\/)(changelog\.d|newsfragments|\.changeset)(\/|$)/i;
const VENDORED_OR_GENERATED =
  /(^|\/)(_?vendor(ed|s)?|third[-_]?party|3rd[-_]?party|node_modules|bower_components|site-packages|\.?venv|\.yarn|Pods|dist|_{0,2}generated_{0,2})\/|[.-]min\.js$|[._](pb|pb2|pb2_grpc|gen|generated|bundle)\.\w+$/i;
const AUXILIARY =
  /^(docs?|examples?|samples?|demos?|scripts?|tools?|misc|bench(marks?|es)?|\.\w+)\/|^(setup|noxfile)\.py$/;

export const isCode = (path: string): boolean => SOURCE.test(path);
export const isTest = (path: string): boolean => TEST.test(path);
export const isChangelog = (path: string): boolean => CHANGELOG.test(path);
export const isVendoredOrGenerated = (path: string): boolean => VENDORED_OR_GENERATED.test(path);
/** Code that the project's users do not run. */
export const isAuxiliary = (path: string): boolean => AUXILIARY.test(path);

export function segments(path: string): string[] {
  return path.split('/').filter((part) => part !== '' && part !== '.');
}

export function withoutExtension(path: string): string {
  return path.replace(/\.\w+$/, '');
}

/** Tells whether one of the names is a file or a folder above it: as a path, the end of one, a glob or a dotted module. */
export function namedBy(names: string[]): (path: string) => boolean {
  const given = names
    .map((name) => segments(name.toLowerCase().replace(/[^/]*\*.*/, '')).join('/'))
    .filter(Boolean)
    .map((name) => ({ asPath: `/${name}/`, asModule: `/${name.replaceAll('.', '/')}/` }));
  return (path) => {
    const file = `/${path.toLowerCase()}/`;
    const module = file.replace(/\.\w+\/$/, '/');
    return given.some(({ asPath, asModule }) => file.includes(asPath) || module.includes(asModule));
  };
}

/** The words of a text that are written like a path or a dotted name, with the modules that hold each name. */
export function pathsIn(text: string): string[] {
  const words = text.match(/[\p{L}\p{N}_@*./-]+/gu) ?? [];
  return words
    .map((word) => word.replace(/\.+$/, ''))
    .filter((word) => /[./]/.test(word))
    .flatMap((word) => {
      const parts = word.split('.');
      const isDottedName = !word.includes('/') && !isCode(word) && parts.length > 2;
      return isDottedName ? [word, parts.slice(0, -1).join('.')] : [word];
    });
}

/** The names for files in a scope or a focus, which may be one name or a phrase. */
export function namesIn(text: string): string[] {
  return [...new Set([text.trim(), ...pathsIn(text)])];
}
