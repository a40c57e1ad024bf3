/**
 * Where each register is declared: in the innermost block that holds all its mentions. Declared at the top, a large kernel's
 * thousands would be cleared each time that a thread goes on.
 */
import { lastPause, type Code } from './code.ts';
import { REGISTER_NAME } from './scalar-code.ts';

type Block = readonly Code[];

export function firstValue(register: string): string {
  return register.startsWith('b') ? 'false' : register.startsWith('l') ? '0n' : '0';
}

/** By register, in the order of the code. Those of a loop that does not pause stand before it, to be cleared only once. */
export function homesOf(body: Block): Map<string, Block> {
  const around = new Map<string, readonly Block[]>();
  const mention = (text: string, blocks: readonly Block[]): void => {
    for (const [name] of text.matchAll(REGISTER_NAME)) {
      const known = around.get(name) ?? blocks;
      const parting = known.findIndex((block, depth) => block !== blocks[depth]);
      around.set(name, parting < 0 ? known : known.slice(0, parting));
    }
  };
  const visit = (block: Block, outer: readonly Block[], isInLoop: boolean): void => {
    const blocks = isInLoop ? outer : [...outer, block];
    for (const code of block) {
      if (typeof code === 'string') mention(code, blocks);
      else if ('body' in code) visit(code.body, blocks, isInLoop || (code.isLoop && !lastPause(code)));
      else if ('condition' in code) {
        mention(code.condition, blocks);
        for (const branch of [code.accept, code.reject]) visit(branch, blocks, isInLoop);
      }
    }
  };
  visit(body, [], false);
  return new Map(Array.from(around, ([name, blocks]) => [name, blocks.at(-1) as Block]));
}
