/** Calls Vulkan's core commands through the system's loader, with the signatures of vk.xml. */
import koffi from 'koffi';
import { UserError } from '../../../../shared/errors.ts';
import { VULKAN_LOADER } from '../../../host/electron-install.ts';
import { sizeOf, tables, type Member } from '../tables.ts';
import { Arena, integerOf, readValue, structOf, type Chain, type Fields } from './structs.ts';

export type Handle = bigint;
/** Takes numbers alone, with addresses for pointers. Gives its `VkResult`, or what else it returns. */
export type RawCommand = (...args: (number | bigint)[]) => number;

const LOADERS: Partial<Record<NodeJS.Platform, string>> = { win32: 'vulkan-1.dll', darwin: 'libvulkan.1.dylib' };

export class VulkanError extends UserError {
  constructor(
    command: string,
    readonly result: string,
  ) {
    super(result === 'VK_ERROR_DEVICE_LOST' ? 'the device was lost' : `${command} failed with ${result}`);
  }
}

function cTypeOf({ type, pointer }: Pick<Member, 'type' | 'pointer'>): string {
  if (pointer || sizeOf(tables(), type) === 8) return 'uint64_t';
  return type === 'u32' ? 'uint32_t' : 'int32_t';
}

export class Loader {
  private readonly library: ReturnType<typeof koffi.load>;
  private readonly commands = new Map<string, RawCommand>();
  private readonly arena = new Arena();
  private readonly count = new Arena().allocate(4);

  constructor() {
    const name = LOADERS[process.platform] ?? VULKAN_LOADER;
    try {
      this.library = koffi.load(name);
    } catch {
      throw new UserError(`The vulkan backend needs a Vulkan loader (${name}). \`--backend cpu\` needs none.`);
    }
  }

  /** For what is called once for each launch. */
  raw(name: string): RawCommand {
    let command = this.commands.get(name);
    if (!command) this.commands.set(name, (command = this.bind(name)));
    return command;
  }

  /** Takes each of its parameters in turn, as `Fields` takes members. */
  call(name: string, ...args: unknown[]): number {
    this.arena.reset();
    return this.invoke(name, args);
  }

  /** For a command whose last parameter is its output: takes the others, and gives that. */
  get<T = Handle>(name: string, ...args: unknown[]): T {
    return this.getMany<T>(name, 1, ...args)[0] as T;
  }

  getMany<T = Handle>(name: string, count: number, ...args: unknown[]): T[] {
    this.arena.reset();
    const { type } = structOf(name).members.at(-1) as Member;
    const size = sizeOf(tables(), type);
    const { address, bytes } = this.arena.allocate(size * count);
    this.invoke(name, [...args, address]);
    return Array.from({ length: count }, (_, i) => readValue(type, bytes, i * size) as T);
  }

  /** For one whose last two are a count and an array. */
  list<T = Handle>(name: string, ...args: unknown[]): T[] {
    const { address, bytes } = this.count;
    this.call(name, ...args, address, 0);
    return this.getMany<T>(name, bytes.readUInt32LE(), ...args, address);
  }

  /** For one that fills in a chain of structs of these types. */
  query(name: string, of: Handle, types: readonly string[]): Fields[] {
    this.arena.reset();
    const places = this.arena.chain(types.map((type) => [type, {}]) satisfies Chain);
    this.invoke(name, [of, places[0]?.address]);
    return places.map(({ bytes }, i) => readValue(types[i] as string, bytes) as Fields);
  }

  private invoke(name: string, args: readonly unknown[]): number {
    return this.raw(name)(
      ...structOf(name).members.map((member, i) =>
        member.pointer ? this.arena.pointee(member, args[i]) : integerOf(args[i]),
      ),
    );
  }

  private bind(name: string): RawCommand {
    const { result = null } = tables().commands.find((command) => command.name === name) ?? {};
    const parameters = structOf(name).members.map(cTypeOf);
    const command = this.library.func(name, result ? cTypeOf({ type: result }) : 'void', parameters) as RawCommand;
    if (result !== 'VkResult') return command;
    return (...args) => {
      const status = command(...args);
      if (status < 0) throw new VulkanError(name, tables().enums.VkResult?.[status] ?? String(status));
      return status;
    };
  }
}
