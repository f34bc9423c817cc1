import { BadInput } from '../../schemas/errors.js';
import { inheritedSecrets, type Secret, secretsIn } from './secrets.js';

/** `NAME=value`, `--some-key value` and `Name: value`, the value quoted or not. */
const SETTING =
  /(?:(\w+)=|--([\w-]*(?:key|token|secret|password))[= ] *|([\w-]+): +(?:Bearer |Basic )?)(?:'([^']*)'|"([^"]*)"|([^\s'";&|]+))/g;

function spelledOut(command: string): Secret[] {
  const settings = [...command.matchAll(SETTING)].flatMap((match) => {
    const [name = '', value = ''] = match.slice(1).filter((part) => part !== undefined);
    return /[$`]/.test(value) ? [] : secretsIn(name.replaceAll('-', '_'), value);
  });
  return [...settings, ...secretsIn('a URL', command)];
}

/** Each text in a setting, however deep, under the path of its key. */
function textsIn(value: unknown, key = ''): [key: string, text: string][] {
  if (Array.isArray(value)) return value.flatMap((each) => textsIn(each, key));
  if (typeof value !== 'object' || value === null) return [[key, String(value ?? '')]];
  return Object.entries(value).flatMap(([name, each]) =>
    textsIn(each, key ? `${key}.${name}` : name),
  );
}

/** A config goes into the workflow's history and run.json, so it must hold no secret. */
export function assertNoSecrets(config: object): void {
  const known = inheritedSecrets(config);

  for (const [key, line] of textsIn(config)) {
    const [secret] = [
      ...known.filter(({ value }) => line.includes(value)),
      ...(key.endsWith('command') ? spelledOut(line) : []),
    ];
    if (!secret) continue;
    throw new BadInput(
      `${key} holds a secret (${secret.name}), which would be stored in run.json and the run's ` +
        "history; export it before you start cih, and in a command refer to it as '$NAME', in single quotes",
    );
  }
}
