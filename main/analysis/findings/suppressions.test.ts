import { expect, test } from 'vitest';
import { suppresses } from './suppressions.ts';

test.each([
  ['NFC', 'NFD'],
  ['NFD', 'NFC'],
])('a name in %s matches an entry in %s', (ours, theirs) => {
  const subject = { kind: 'validation-error' };
  const at = {
    test: () => 'die Übung'.normalize(ours),
    sites: () => [{ stack: [{ file: '/a/é.ts'.normalize(ours) }] }],
  };
  const entry = (name) => ({ ...subject, test: name.normalize(theirs), caller: 'é.ts'.normalize(theirs) });
  expect(['Übung', 'Ubung'].map((name) => suppresses(entry(name), subject, at))).toEqual([true, false]);
});
