import type { ScalarValue } from '../../ir/scalars.ts';
import { heldAs } from '../../ir/types.ts';
import { encode } from '../../ir/values.ts';
import type { Entry, PipelineConstant } from '../language.ts';
import { DECORATION } from './binary/enumerants.ts';
import type { Reading } from './reading.ts';
import { Constants } from './semantics/constants.ts';

export function constantNames({ module, names }: Reading): string[] {
  const constants = module.globals.flatMap(({ result }) => {
    const id = module.decoration(result, DECORATION.specId);
    return id === undefined ? [] : { id, name: names.given(result) ?? String(id) };
  });
  return constants.sort((a, b) => a.id - b.id).map(({ name }) => name);
}

/** By its name, or by its `constant_id`. */
export function constantNamed(reading: Reading, { overrides }: Entry, name: string): PipelineConstant | undefined {
  const { module, names } = reading;
  for (const { result } of module.globals) {
    const key = module.decoration(result, DECORATION.specId)?.toString();
    if (key === undefined || (key !== name && names.given(result) !== name)) continue;
    const { type, value: own } = new Constants(reading, overrides).of(result);
    if (type.kind !== 'scalar') return undefined;
    const store: PipelineConstant['store'] = (value) => {
      if (heldAs(type) === 'bool') return Number(value);
      const bits = encode(value, type).reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
      // As the importer keeps those that a number cannot hold.
      return bits <= Number.MAX_SAFE_INTEGER ? Number(bits) : (String(bits) as unknown as number);
    };
    return { key, type, value: own as ScalarValue, store };
  }
  return undefined;
}
