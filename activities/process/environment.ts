export type Environment = Record<string, string>;

/** The environment for a child, without `GIT_*`: in a git hook, those point at another repo. */
export function childEnvironment(from: NodeJS.ProcessEnv = process.env): Environment {
  const kept = Object.entries(from).filter(
    (entry): entry is [string, string] => entry[1] !== undefined && !entry[0].startsWith('GIT_'),
  );
  return Object.fromEntries(kept);
}

export function without(env: Environment, withheld: (name: string) => boolean): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !withheld(name)));
}
