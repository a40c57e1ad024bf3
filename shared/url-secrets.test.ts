import { expect, test } from 'vitest';
import { mayHoldUrl, withoutUrlSecrets } from './url-secrets.ts';

test.each([
  ['file', 'https://user:p@ss@host:81/a.js?key=1#top', 'https://host:81/a.js'],
  ['file', 'http://host/@vite/client#a?b', 'http://host/@vite/client'],
  ['file', 'about:srcdoc#token', 'about:srcdoc'],
  ['file', 'data:text/javascript,const key = "x"', 'data:text/javascript'],
  ['file', 'C:\\c#\\a.js', 'C:\\c#\\a.js'],
  ['file', '/home/c#/why?.js', '/home/c#/why?.js'],
  ['message', `[Buffer "http://a:b@host/w.bin?sig='x'"] is #3, or not?`, '[Buffer "http://host/w.bin"] is #3, or not?'],
  ['code', '/* https://host/spec#part*/', '/* https://host/spec#part*/'],
])('%s %s', (key, given, expected) => {
  const data = [{ [key]: given }];
  expect(withoutUrlSecrets(data)).toEqual([{ [key]: expected }]);
  if (given !== expected) expect(mayHoldUrl(JSON.stringify(data))).toBe(true);
});
