import { isAbsolute } from 'node:path';
import which from 'which';

/** The program that a name or an absolute path would run, or null if there is none. */
export async function onPath(name: string, env: NodeJS.ProcessEnv): Promise<string | null> {
  const found = await which(name, { path: env.PATH ?? '', all: true, nothrow: true });
  // A relative PATH entry would run whatever the current repo keeps under that name.
  return found?.find(isAbsolute) ?? null;
}
