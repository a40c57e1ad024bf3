/** Finds addresses in a module's symbols and debug information, with binutils. Without those, nothing is found. */
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import type { Frame } from '../../../../shared/model.ts';

const LIMITS = { encoding: 'utf8', timeout: 60_000, maxBuffer: 2 ** 26 } as const;

interface Stretch {
  readonly start: number;
  readonly end: number;
  /** Its unit's files 0 and 1. */
  readonly files: readonly (string | undefined)[];
}

/**
 * The code that a DWARF 5 line table leaves in its first file. That is file 1, and addr2line 2.40 takes it for file 0,
 * which gives a header's lines to the file that includes it.
 */
function stretchesInFirstFile(module: string): Stretch[] {
  const tables = spawnSync('readelf', ['--wide', '--debug-dump=rawline', module], {
    ...LIMITS,
    env: { ...process.env, LC_ALL: 'C' },
  });
  return (tables.stdout ?? '').split(/DWARF Version:/).flatMap((unit) => {
    const [, folders = '', names = '', statements = ''] = unit.split(
      /The Directory Table|The File Name Table|Line Number Statements:/,
    );
    const [folderRows, nameRows] = [folders, names].map((table) => table.match(/^ +\d+\t.*/gm) ?? []);
    const nameIn = (row = ''): string => row.replace(/^.*?\(offset: \w+\): /, '');
    const files = (nameRows ?? []).slice(0, 2).map((row) => {
      const folder = Number(/\t(\d+)\t/.exec(row)?.[1]);
      return resolve(nameIn(folderRows?.[0]), nameIn(folderRows?.[folder]), nameIn(row));
    });
    if (!files[0] || files[0] === files[1]) return [];
    return statements.split('End of Sequence').flatMap((sequence) => {
      const [own = '', rest = ''] = sequence.split('Set File Name', 2);
      const addressesIn = (text: string): number[] =>
        Array.from(text.matchAll(/ to (0x[\da-f]+)/g), ([, address]) => Number(address));
      const [start] = addressesIn(own);
      const end =
        /Special opcode|Copy/.test(own) &&
        (addressesIn(rest.split(/(?<=Special opcode.*|Copy)\n/)[0] ?? '').at(-1) ?? addressesIn(own).at(-1));
      return start && end ? [{ start, end, files }] : [];
    });
  });
}

/** A C++ name has its template arguments, parameters and result, which can run to hundreds of characters. */
export function withoutSignature(name: string): string {
  let bare = name.replaceAll('(anonymous namespace)::', '');
  if (!bare.includes('(') || bare.includes('operator')) return bare;
  for (let last = ''; last !== bare;) [last, bare] = [bare, bare.replace(/<[^<>]*>/g, '')];
  return bare.replace(/\(.*/, '').replace(/.* /, '');
}

/** By address: the function and then those that it was inlined into, as far as the module says. */
export function lookUp(module: string, addresses: ReadonlySet<string>): Map<bigint, Partial<Frame>[]> {
  const flags = ['--addresses', '--functions', '--demangle', '--inlines', `--exe=${module}`];
  const { stdout } = spawnSync('addr2line', flags, { ...LIMITS, input: [...addresses, ''].join('\n') });
  const found = new Map<bigint, Partial<Frame>[]>();
  let stretches: Stretch[] | undefined;
  for (const answer of (stdout ?? '').split(/^(?=0x[\da-f]+$)/m).filter(Boolean)) {
    const address = BigInt(answer.split('\n', 1)[0] as string);
    const frames = Array.from(
      answer.matchAll(/^(?!0x)(.*)\n(.*):([\d?]+).*$/gm),
      ([, name = '', file = '', line]): Partial<Frame> =>
        Number(line) > 0
          ? { file: resolve(file), line: Number(line), function: withoutSignature(name) }
          : name === '??'
            ? {}
            : { function: withoutSignature(name) },
    );
    const [inner] = frames;
    const stretch =
      inner?.line &&
      (stretches ??= stretchesInFirstFile(module)).find(({ start, end }) => start <= address && address < end);
    if (stretch && stretch.files[0] === inner.file) frames[0] = { ...inner, file: stretch.files[1] };
    found.set(address, frames);
  }
  return found;
}
