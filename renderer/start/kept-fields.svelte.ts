import { readSession, writeSession } from '../client/session.ts';

/** Fields that outlive their form and a reload, since the usual next step after reading a trace is to record again. */
export function keptFields<Fields extends object>(name: string, initial: Fields): Fields {
  const fields = $state({ ...initial, ...readSession<Fields>(name) });
  $effect.root(() => {
    $effect(() => writeSession(name, fields));
  });
  return fields;
}
