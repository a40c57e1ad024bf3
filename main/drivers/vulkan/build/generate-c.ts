/** Writes the layer's entry points, and the tables that its serializer walks. */
import { ABSENT, FIRST_CALL, isFollowed, isLoggedInDepth, NOTES, SETTINGS_VARIABLE } from '../protocol.ts';
import { sizeOf, type Command, type Member, type Struct, type Tables } from '../tables.ts';
import { childrenOf, declarationOf, textOf, type Registry } from './registry.ts';

/** Queries change nothing, so the layer stays out of them unless it has a hook or the importer needs the answer. */
const QUERY = /^vkGet(?!SwapchainImagesKHR|EventStatus|MemoryFdKHR|SemaphoreFdKHR)/;
const WAIT = /Wait(ForFences|Semaphores|Idle)$|^vkGet(FenceStatus|EventStatus|SemaphoreCounterValue)$/;
/** Those that become commands or objects in the trace. Binding and updating need no call site. */
const HAS_SITE = /^vk(Create|AllocateMemory|MapMemory|Queue|Signal|SetEvent|Cmd(?!Bind|Push|Set(?!Event)|Draw|End))/;

const HOOK = /\b(BEFORE|INSTEAD|AFTER|FORGETS)\((vk\w+)/g;

class Generator {
  private readonly hooks: ReadonlySet<string>;
  private readonly intercepted: readonly Command[];
  private readonly typeNumbers: ReadonlyMap<string, number>;

  constructor(
    private readonly registry: Registry,
    private readonly tables: Tables,
    sources: string,
  ) {
    const found = Array.from(sources.matchAll(HOOK), ([, when = '', name = '']) => [when, name] as const);
    this.hooks = new Set(found.map(([when, name]) => `${when === 'FORGETS' ? 'before' : when.toLowerCase()}_${name}`));
    const hooked = new Set(found.map(([, name]) => name));
    this.intercepted = tables.commands.filter(
      ({ isOfDevice, canonical }) =>
        isOfDevice && canonical !== 'vkDestroyDevice' && (hooked.has(canonical) || !QUERY.test(canonical)),
    );
    this.typeNumbers = new Map(Object.keys(tables.structs).map((name, index) => [name, index]));
    for (const name of hooked)
      if (!this.intercepted.some(({ canonical }) => canonical === name)) throw new Error(`Cannot hook ${name}.`);
  }

  header(): string {
    const { commands } = this.tables;
    const canonical = commands.filter(({ name, canonical }) => name === canonical);
    const list = (items: readonly string[]): string => `enum { ${items.join(', ')} };`;
    return [
      '#pragma once',
      '#include <vulkan/vulkan_core.h>',
      `#define SETTINGS_VARIABLE "${SETTINGS_VARIABLE}"`,
      `#define FIRST_CALL ${FIRST_CALL}`,
      `#define ABSENT ${ABSENT}u`,
      list(Object.keys(NOTES).map((name) => `NOTE_${name.toUpperCase()}`)),
      list([...commands.map(({ name }) => `ID_${name}`), 'COMMAND_COUNT']),
      list([...this.typeNumbers.keys()].map((name) => `TYPE_${name}`)),
      ...canonical.map(({ name }) => {
        const members = this.parameters(name).map((text) => text.replace(/(\w+)\s*\[\w+\]/, '*$1'));
        return `typedef struct { ${members.join('; ')}; } ${name}_args;`;
      }),
    ].join('\n');
  }

  source(): string {
    const { structs, commands } = this.tables;
    const links: string[] = [];
    const types = Object.entries(structs).map(([name, struct]) => {
      const command = commands.find((candidate) => candidate.name === name);
      const own = command && !isLoggedInDepth(command) ? [] : this.linksOf(struct);
      return `{${struct.size}, ${links.push(...own) - own.length}, ${own.length}},`;
    });
    const entryOf = (command: Command): string =>
      this.intercepted.includes(command) ? `(PFN_vkVoidFunction)entry_${command.name}` : 'NULL';
    return [
      '#include "layer.h"',
      ...Object.entries(structs).map(
        ([name, { size }]) =>
          `_Static_assert(sizeof(${name}${/^vk/.test(name) ? '_args' : ''}) == ${size}, "${name}");`,
      ),
      `const Link LINKS[] = {\n${links.join('\n')}\n};`,
      `const Type TYPES[] = {\n${types.join('\n')}\n};`,
      'const Type *type_of(VkStructureType sType) { switch ((int)sType) {',
      ...Object.entries(structs).flatMap(([name, { sType }]) =>
        sType === undefined ? [] : [`case ${sType}: return &TYPES[TYPE_${name}];`],
      ),
      'default: return NULL; } }',
      ...Array.from(
        this.hooks,
        (hook) => `${hook.replace(/^([a-z]+)_(.*)/, (_, when: string, name) => `${when.toUpperCase()}(${name})`)};`,
      ),
      ...this.intercepted.map((command) => this.entryPoint(command)),
      'const Entry ENTRIES[] = {',
      ...commands.map(
        (command) => `{"${command.name}", ${entryOf(command)}, TYPE_${command.canonical}, ${+command.isOfDevice}},`,
      ),
      '};',
    ].join('\n');
  }

  private parameters(name: string): string[] {
    return childrenOf(this.registry.commands.get(name), 'param').map(declarationOf);
  }

  private linksOf(struct: Struct): string[] {
    return struct.isUnion ? [] : struct.members.flatMap((member) => this.linkOf(struct, member));
  }

  private linkOf(owner: Struct, member: Member): string[] {
    const { tables } = this;
    const { offset, type, pointer, count = 1 } = member;
    const inner = tables.structs[type];
    if (pointer ? !isFollowed(member) : !inner || this.linksOf(inner).length === 0) return [];
    const find = (struct: Struct | undefined, name: string): Member =>
      struct?.members.find((candidate) => candidate.name === name) as Member;
    const fields: Record<string, number | string> = {
      offset,
      shape: (pointer?.shape ?? 'inline').toUpperCase(),
      element_size: sizeOf(tables, type),
      count,
    };
    if (inner) fields.type = `&TYPES[TYPE_${type}]`;
    if (pointer?.length) {
      const [first = '', second] = pointer.length;
      const counter = find(owner, first);
      const held = second ? find(tables.structs[counter.type], second) : { ...counter, offset: 0 };
      fields.count_offset = counter.offset;
      fields.count_size = sizeOf(tables, held.type);
      fields.count_behind = counter.pointer ? held.offset : -1;
    }
    if (typeof pointer?.validWhen === 'object') {
      fields.selector_offset = find(owner, pointer.validWhen.member).offset;
      fields.selector_bits = pointer.validWhen.values.reduce((bits, value) => bits | (1 << value), 0);
    }
    return [`{${Object.entries(fields).map(([name, value]) => `.${name} = ${value}`)}},`];
  }

  /**
   * A call is logged before the driver has it, so that no other thread can log its effects first, or be given a handle
   * that it frees. Waits and calls with outputs have to be logged afterwards.
   */
  private entryPoint({ name, canonical, result }: Command): string {
    const members = this.tables.structs[canonical]?.members ?? [];
    const names = members.map((member) => member.name);
    const returned = textOf(childrenOf(this.registry.commands.get(canonical), 'proto')[0], 'type');
    const isWait = WAIT.test(canonical);
    const isLate = isWait || /^vkGet/.test(canonical) || members.some(({ pointer }) => pointer?.isOutput);
    const hook = (when: string): string =>
      this.hooks.has(`${when}_${canonical}`) ? `${when}_${canonical}(&call, &args);` : '';
    const [before, instead, after] = [hook('before'), hook('instead'), hook('after')];
    const traits = [
      isWait && 'IS_WAIT',
      isLate && 'IS_LATE',
      (isWait || HAS_SITE.test(canonical)) && 'HAS_SITE',
      /^vkQueue(Submit|Present)/.test(canonical) && 'IS_TIMED',
      result === 'VkResult' && 'MAY_FAIL',
    ];
    return `static VKAPI_ATTR ${returned} VKAPI_CALL entry_${name}(${this.parameters(canonical).join(', ')}) {
  ${canonical}_args args = {${names.join(', ')}};
  Call call = {.id = ID_${name}, .traits = ${traits.filter(Boolean).join(' | ') || 0}, .args = &args};
  begin_call(&call, __builtin_return_address(0)); ${before} call_down(&call);
  ${instead || `${result ? 'call.result = (int64_t)' : ''}((PFN_${name})call.next)(${names.join(', ')});`}
  ${after ? `if (resume_call(&call)) ${after}` : ''}
  end_call(&call);
  ${result ? `return (${returned})call.result;` : ''}
}`;
  }
}

/** `sources` is the layer's own C, in which the hooks are found. */
export function generateC(registry: Registry, tables: Tables, sources: string): { header: string; source: string } {
  const generator = new Generator(registry, tables, sources);
  return { header: generator.header(), source: generator.source() };
}
