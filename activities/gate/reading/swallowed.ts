import type { Handler } from '../syntax/constructs.js';
import type { ParsedFile } from '../syntax/parse.js';
import { callsIn, is } from './code.js';
import type { Finding } from './findings.js';

/** Whether a handler raises, or hands the error to something other than a log. */
function passesOn(file: ParsedFile, { body, error }: Handler): boolean {
  if (!body) return false;
  if (body.walk().some((node) => is(file, node, 'raise'))) return true;

  const { logs, prints } = file.language.constructs.names;
  const logging = callsIn(file, body).filter(({ name }) => logs.test(name) || prints.test(name));
  return body
    .walk((child) => !logging.some(({ node }) => node === child))
    .some((node) => is(file, node, 'name') && node.text === error);
}

export function swallowedErrors(file: ParsedFile): Finding[] {
  return file.root.walk().flatMap((node) => {
    const handler = file.language.constructs.handler(node);
    if (handler?.catches !== 'everything' || passesOn(file, handler)) return [];
    return [{ file, node, why: 'catches every error, and neither raises it nor passes it on' }];
  });
}
