import { emitKeypressEvents } from 'node:readline';
import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { Prompt } from '../../../cli/session/prompt.js';

const [UP, DOWN, LEFT] = ['\u001b[A', '\u001b[B', '\u001b[D'];
const WORDS = ['/status', '/stop'].map((word) => ({ word, about: '' }));

/** What a terminal's bytes leave in the prompt, and the lines that they entered. */
function typed(bytes: string) {
  const entered: string[] = [];
  const complete = (line: string) => WORDS.filter(({ word }) => line && word.startsWith(line));
  const prompt = new Prompt(complete, (line) => entered.push(line));
  const input = new PassThrough();
  emitKeypressEvents(input);
  input.on('keypress', (_text, key) => prompt.press(key)).emit('data', bytes);
  return { entered, text: prompt.editor.text };
}

test('a line is edited by character and by word', () => {
  expect(typed(`be 🎉語 wrong\u0017${LEFT}\u007fok\r`).entered).toEqual(['be 🎉ok']);
});

test('a paste is one entry, keeps its line breaks, and neither acts nor sends itself', () => {
  const paste = '\u001b[200~one\r\n/stop\u0003\u001b[31m\rthree\r\u001b[201~';
  expect(typed(paste).entered).toEqual([]);
  expect(typed(`${paste}\r`).entered).toEqual(['one\n/stop\nthree']);
});

test('Enter on half a command fills it in, and does not run it', () => {
  expect(typed('/sto\r')).toEqual({ entered: [], text: '/stop ' });
  expect(typed('/stop\r').entered).toEqual(['/stop']);
});

test('the arrows move in an open menu, and else through the history', () => {
  expect(typed(`/st${DOWN}\t`).text).toBe('/stop ');
  expect(typed(`first\r/status\r${UP}${UP}`).text).toBe('first');
});

test.each(['\\\r', '\u001b\r', '\u001b[13;2u'])(
  '%j starts a new line, and sends nothing',
  (keys) => {
    expect(typed(`one${keys}two`)).toEqual({ entered: [], text: 'one\ntwo' });
    expect(typed(`one${keys}two\r${UP}`)).toEqual({ entered: ['one\ntwo'], text: 'one\ntwo' });
  },
);

test('the arrows move between the typed lines, before the history', () => {
  expect(typed(`old\rone 🎉\\\rtwo${UP}!${DOWN}?`).text).toBe('one! 🎉\ntwo?');
});
