/** The user's input is at fault. A command prints the message and exits with status 2. */
export class BadInput extends Error {
  override readonly name = 'BadInput';
}

/** An expected condition prevents the command. A command prints the message and exits with status 1. */
export class Refusal extends Error {
  override readonly name: string = 'Refusal';
}

/** A file that cih stored cannot be read back. A run pauses, and a command exits with status 3. */
export class Damaged extends Refusal {
  override readonly name = 'Damaged';

  constructor(path: string, cause: string) {
    super(
      `${path} is damaged (${cause}); restore it from a backup, or start a new run with another --state-dir and --continue-from`,
    );
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

export function isDiskFull(error: unknown): boolean {
  return codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT';
}

/** A handler for `catch` that turns one kind of error into a value, and throws any other. */
export function onError<const T>(
  kind: new (...args: never[]) => Error,
  value: T,
): (error: unknown) => T {
  return (error) => {
    if (error instanceof kind) return value;
    throw error;
  };
}
