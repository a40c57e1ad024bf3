import { expect, test } from 'vitest';
import { terminalText } from './terminal-text.ts';

test.each([
  ['10%\r50%\r100%\ndone\n', '100%\ndone\n'],
  ['one\r\ntwo\r\n', 'one\ntwo\n'],
  ['step 3\r', 'step 3'],
  ['loading\rok', 'okading'],
  ['loading\r\u001b[Kok', 'ok'],
  ['loading\u001b[2K\u001b[1Gok', 'ok'],
  ['\u001b[31mred\u001b[0m\r\u001b[32mgreen\u001b[0m', 'green'],
])('shows %j as a terminal does', (output, shown) => {
  expect(terminalText(output)).toBe(shown);
});
