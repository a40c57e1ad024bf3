/** Stores the program's objects, and their names. */
import type { Json } from '../../../../shared/json.ts';
import { addObject, setLabel, type ObjectKind } from '../../../trace/objects.ts';
import { tables } from '../tables.ts';
import type { Call, Handlers, Session } from './call.ts';
import type { Fields, Uint64 } from './decode.ts';
import type { Handle, Handles } from './handles.ts';

export interface NewObject {
  readonly id: number;
  readonly kind: ObjectKind;
  readonly descriptor: object;
  readonly label?: string;
  /** By default its device. */
  readonly parent?: number;
}

export function storeObject(
  { catalog }: Session,
  { device, site }: Pick<Call, 'device' | 'site'>,
  object: NewObject,
): void {
  const { id, kind, descriptor, label = '', parent = device } = object;
  addObject(catalog.trace, { id, kind, parent, device, label, descriptor: descriptor as Json, site, error: null });
}

/** For an object that is no more than its create info. */
export function storing(session: Session, kind: ObjectKind, output: string): (args: Fields, call: Call) => void {
  return (args, call) =>
    storeObject(session, call, { id: (args[output] as Handle).$, kind, descriptor: args.pCreateInfo as Fields });
}

export function namingHandlers({ catalog }: Session, handles: Handles, onNamed: (object: Handle) => void): Handlers {
  const types = new Map(Object.entries(tables().handles).map(([type, objectType]) => [objectType, type]));
  const name = ({ target }: Call, objectType: string, raw: Uint64, label = ''): void => {
    const object = handles.find(target, types.get(objectType) ?? '', raw);
    if (!object) return;
    setLabel(catalog.trace, object.$, label);
    catalog.objects.delete(object.$);
    onNamed(object);
  };
  type Naming<Key extends string> = { pNameInfo: { objectType: string; pObjectName?: string } & Record<Key, Uint64> };
  return {
    vkSetDebugUtilsObjectNameEXT: ({ pNameInfo: info }: Naming<'objectHandle'>, call) =>
      name(call, info.objectType, info.objectHandle, info.pObjectName),
    vkDebugMarkerSetObjectNameEXT: ({ pNameInfo: info }: Naming<'object'>, call) =>
      name(call, String(info.objectType).replace(/DEBUG_REPORT_|_EXT$/g, ''), info.object, info.pObjectName),
  };
}
