import { idOf, type Json } from '../../../shared/json.ts';
import { declarationAt } from '../../trace/catalog.ts';
import type { GpuObject } from '../../trace/objects.ts';
import type { Reduction } from '../driver.ts';
import type { BindGroupDescriptor } from './import/bindings.ts';
import { textureTransfer } from './import/transfers.ts';

export const reduction: Reduction = {
  copyLaunch(source, launch, isEdited, copy) {
    const kernel = source.kernel(launch.kernel);
    // An automatic layout belongs to the original kernel, and has the slots that it used. An edit needs its own.
    const replacedLayout = (index: number): GpuObject | null => {
      const [, group = 0] = launch.groups.find(([at]) => at === index) ?? [];
      const bound = isEdited ? source.object<BindGroupDescriptor>(group) : null;
      const layout = bound && source.object(idOf(bound.descriptor.layout));
      return layout?.kind === 'auto-bind-group-layout' ? layout : null;
    };
    const keepsSlot = (group: number, binding: number): boolean =>
      !replacedLayout(group) || !kernel?.reflection || !!declarationAt(kernel, { group, binding });

    const bindings = source.bindings(launch.bindingSet).filter(({ group, binding }) => keepsSlot(group, binding));
    const groups = launch.groups.filter(([index]) => bindings.some(({ group }) => group === index));
    for (const [index, id] of groups) {
      const [layout, group] = [replacedLayout(index), source.object<BindGroupDescriptor>(id)];
      if (layout && group) {
        const entries = group.descriptor.entries.filter(({ binding }) => keepsSlot(index, binding));
        copy(layout.id, { ...layout, parent: launch.kernel, error: null });
        copy(id, { ...group, descriptor: { ...group.descriptor, entries } as unknown as Json, error: null });
      } else copy(id);
    }
    return { launch: { ...launch, groups }, bindings };
  },
  textureUpload: (target, { texture, mipLevel, layout, size, bytes }) =>
    textureTransfer(target, 'writeTexture', [{ texture: { $: texture }, mipLevel }, null, layout, size], bytes.length),
};
