/** The parts of vk.xml that vulkan_core.h is made from. */
import { DOMParser } from '@xmldom/xmldom';

export function childrenOf(parent: Element | undefined, tag: string): Element[] {
  return Array.from(parent?.childNodes ?? []).filter(
    (node): node is Element => node.nodeName === tag && isForVulkan(node as Element, 'api'),
  );
}

export function attribute(element: Element | undefined, name: string): string {
  return element?.getAttribute(name) ?? '';
}

export function listIn(element: Element | undefined, name: string): string[] {
  return attribute(element, name).split(',').filter(Boolean);
}

export function textOf(parent: Element | undefined, tag: string): string {
  return childrenOf(parent, tag)[0]?.textContent ?? '';
}

/** As C declares a member, a parameter or a command's result. */
export function declarationOf(element: Element): string {
  const parts = Array.from(element.childNodes).filter(({ nodeName }) => nodeName !== 'comment');
  return parts.map(({ textContent }) => textContent).join('');
}

/** The file also describes Vulkan SC. */
function isForVulkan(element: Element, name: string): boolean {
  const apis = listIn(element, name);
  return apis.length === 0 || apis.includes('vulkan');
}

function nameOf(element: Element): string {
  return attribute(element, 'name') || textOf(childrenOf(element, 'proto')[0] ?? element, 'name');
}

export class Registry {
  readonly root: Element;
  readonly types: ReadonlyMap<string, Element>;
  readonly commands: ReadonlyMap<string, Element>;
  /** Those of other platforms too. */
  readonly extensions: readonly Element[];
  /** The version or the extension that first requires each type and command. */
  readonly origins = new Map<string, string>();
  readonly constants = new Map<string, bigint>();
  /** Names by value, without aliases. */
  readonly enums: Record<string, Record<string, string>> = {};

  constructor(xml: string) {
    this.root = new DOMParser().parseFromString(xml, 'text/xml').documentElement;
    const named = (tag: string): Map<string, Element> =>
      new Map(this.section(tag).map((element) => [nameOf(element), element]));
    this.types = named('type');
    this.commands = named('command');
    this.extensions = this.section('extension').filter((extension) => isForVulkan(extension, 'supported'));

    for (const group of childrenOf(this.root, 'enums'))
      for (const value of childrenOf(group, 'enum')) this.addConstant(value, attribute(group, 'name'));
    const aliases = childrenOf(this.root, 'enums').flatMap((group) => childrenOf(group, 'enum'));
    for (const origin of [...childrenOf(this.root, 'feature'), ...this.extensions]) {
      for (const required of childrenOf(origin, 'require')) {
        for (const value of childrenOf(required, 'enum')) this.addConstant(value, attribute(value, 'extends'), origin);
        aliases.push(...childrenOf(required, 'enum'));
        if (attribute(origin, 'platform')) continue;
        for (const name of ['type', 'command'].flatMap((tag) => childrenOf(required, tag)).map(nameOf))
          if (!this.origins.has(name)) this.origins.set(name, nameOf(origin));
      }
    }
    for (const alias of aliases) {
      const value = this.constants.get(attribute(alias, 'alias'));
      if (value !== undefined) this.constants.set(nameOf(alias), value);
    }
  }

  /** The `type` elements of `types`, and so on. */
  section(tag: string): Element[] {
    return childrenOf(childrenOf(this.root, `${tag}s`)[0], tag);
  }

  private addConstant(element: Element, group: string, extension?: Element): void {
    const [given = '', bit, offset] = ['value', 'bitpos', 'offset'].map((name) => attribute(element, name));
    let value: bigint;
    if (bit) value = 1n << BigInt(bit);
    else if (offset) {
      const number = BigInt(attribute(element, 'extnumber') || attribute(extension, 'number'));
      value = (1_000_000_000n + (number - 1n) * 1000n + BigInt(offset)) * (attribute(element, 'dir') ? -1n : 1n);
    } else if (/^(-?\d+|0x[\da-f]+)$/i.test(given)) value = BigInt(given);
    else return;
    this.constants.set(nameOf(element), value);
    if (this.types.has(group)) (this.enums[group] ??= {})[String(value)] = nameOf(element);
  }
}
