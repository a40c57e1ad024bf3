import { heldAs } from '../../ir/types.ts';
import { encode } from '../../ir/values.ts';
import type { PipelineConstant } from '../language.ts';
import { DECORATION } from './binary/enumerants.ts';
import type { Reading } from './reading.ts';
import { Constants } from './semantics/constants.ts';

/** By its name, or by its `constant_id`. */
export function constantNamed(reading: Reading, name: string): PipelineConstant | undefined {
  const { module, names } = reading;
  for (const { result } of module.globals) {
    const key = module.decoration(result, DECORATION.specId)?.toString();
    if (key === undefined || (key !== name && names.given(result) !== name)) continue;
    const { type } = new Constants(reading, {}).of(result);
    if (type.kind !== 'scalar') return undefined;
    const store: PipelineConstant['store'] = (value) => {
      if (heldAs(type) === 'bool') return Number(value);
      const bits = encode(value, type).reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
      // As the importer keeps those that a number cannot hold.
      return bits <= Number.MAX_SAFE_INTEGER ? Number(bits) : (String(bits) as unknown as number);
    };
    return { key, type, store };
  }
  return undefined;
}
