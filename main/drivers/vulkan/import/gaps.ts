/** What the program did that can affect what it computes, and that the trace does not hold. */
import { tables, type Command } from '../tables.ts';

const MOST_NAMED = 8;

/** Commands with no handler that leave buffers, images and their order alone. */
const HARMLESS = /Query$|QueryIndexed|QueryPool$|Timestamp|Insert|Checkpoint|Performance|DeviceMask|OccupancyPriority/;
const OUT_OF_SIGHT = /BindSparse|^vkCopy(Memory|Image)ToImage|^vkImport|FdKHR$|TransformFeedback/;
const ONLY_FOR_DRAWING = /Graphics|RenderPass|Rendering|Framebuffer|Swapchain|Present|Instance/;

export class Gaps {
  private readonly named = new Set<string>();
  private readonly others = new Set<string>();

  /** As a clause. */
  add(gap: string): void {
    this.others.add(gap);
  }

  addUnsupported(name: string): void {
    this.named.add(name);
  }

  addUnhandled({ name, canonical, tasks, computes }: Command): void {
    const acts = computes || tasks.includes('action');
    if (OUT_OF_SIGHT.test(canonical) || (acts && !HARMLESS.test(canonical))) this.named.add(name);
  }

  addStructs({ name }: Command, sTypes: readonly number[]): void {
    if (ONLY_FOR_DRAWING.test(name)) return;
    for (const sType of sTypes)
      this.named.add(`${tables().enums.VkStructureType?.[sType] ?? `a struct of type ${sType}`} in ${name}`);
  }

  addExtensions(names: readonly string[]): void {
    for (const name of names) if (!tables().extensions.includes(name)) this.named.add(name);
  }

  describe(): string | undefined {
    const names = [...this.named];
    const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
    const used =
      names.length > 0 ? `it used ${names.slice(0, MOST_NAMED).join(', ')}${more}, which ran unrecorded` : [];
    return [used, ...this.others].flat().join('; ') || undefined;
  }
}
