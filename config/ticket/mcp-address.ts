const SECRET_PARAMETER = /key|token|secret|passw|auth|sig|credential|^(code|pat)$/i;
/** A long run of letters and digits, as some hosts put a key in the path instead of a header. */
const OPAQUE = /^(?=.*\d)(?=.*[a-z])[\w=%.~-]{24,}$/i;

export function isHttpUrl(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

/** The parts of an address that may be credentials. */
export function credentialsIn({ username, password, pathname, searchParams }: URL): string[] {
  const parameters = [...searchParams]
    .filter(([name, value]) => SECRET_PARAMETER.test(name) || OPAQUE.test(value))
    .map(([, value]) => value);
  const segments = pathname.split('/').filter((segment) => OPAQUE.test(segment));
  return [username, password, ...parameters, ...segments].filter(Boolean);
}

export function shownUrl({ origin, pathname }: URL): string {
  const segments = pathname.split('/').map((segment) => (OPAQUE.test(segment) ? '…' : segment));
  return origin + segments.join('/');
}

/** Only the program, as a key may be among the other words. */
export function shownCommand(command: string): string {
  const program = /^\s*(?:\w+=(?:"[^"]*"|'[^']*'|\S)*\s+)*("[^"]*"|'[^']*'|\S+)/.exec(command)?.[1];
  return `stdio: ${program}`;
}
