/** Where Direct3D's packing, which a test's data has, and WGSL's put each value of a type. */
import type { DataType } from '../../../shared/data-type.ts';
import { roundUp } from '../../../shared/ranges.ts';
import { unsupported } from '../test-error.ts';
import type { Leaf } from '../translation.ts';
import type { SlangType } from './slang.ts';

const REGISTER = 16;

function sizeOf(scalar: string): number {
  return Number(/\d+/.exec(scalar)?.[0] ?? 32) / 8;
}

function alignmentOf(type: SlangType): number {
  if (type.kind === 'scalar') return sizeOf(type.scalarType);
  if (type.kind === 'struct') return Math.max(1, ...type.fields.map((field) => alignmentOf(field.type)));
  return 'elementType' in type ? alignmentOf(type.elementType) : 1;
}

/** Slang wraps a buffer's arrays and matrices in structs. */
function arrayIn(device: DataType): Extract<DataType, { kind: 'array' }> {
  const inner = device.kind === 'struct' ? device.members[0]?.type : device;
  if (inner?.kind !== 'array') throw unsupported(null, `the layout that Slang gives ${device.name}`);
  return inner;
}

/** One element of a structured buffer, or a whole constant buffer, which is packed in 16-byte registers. */
export function packingOf(
  whole: SlangType,
  wholeOnDevice: DataType,
  isConstant: boolean,
): { leaves: Leaf[]; size: number } {
  const leaves: Leaf[] = [];
  let host = 0;
  const startRegister = (): void => void (host = roundUp(host, isConstant ? REGISTER : 1));
  const addVector = (element: SlangType, count: number, deviceOf: (index: number, size: number) => number): void => {
    const scalar = element.kind === 'scalar' ? element.scalarType : '';
    const size = sizeOf(scalar);
    host = roundUp(host, size);
    if ((host % REGISTER) + count * size > REGISTER) startRegister();
    for (let index = 0; index < count; index++, host += size)
      leaves.push({ scalar, size, host, device: deviceOf(index, size) });
  };

  const add = (type: SlangType, device: DataType, offset: number): void => {
    if (type.kind === 'scalar') addVector(type, 1, () => offset);
    else if (type.kind === 'vector') addVector(type.elementType, type.elementCount, (i, size) => offset + i * size);
    else if (type.kind === 'matrix') {
      // dialect.ts has given the device the other order.
      const { stride } = arrayIn(device);
      const { rowCount, columnCount } = type;
      const [vectors, length] = device.name.includes('ColMajor') ? [rowCount, columnCount] : [columnCount, rowCount];
      for (let vector = 0; vector < vectors; vector++) {
        startRegister();
        addVector(type.elementType, length, (i, size) => offset + i * stride + vector * size);
      }
    } else if (type.kind === 'array') {
      const { element, stride } = arrayIn(device);
      for (let index = 0; index < type.elementCount; index++) {
        startRegister();
        add(type.elementType, element, offset + index * stride);
      }
    } else if (type.kind === 'struct' && device.kind === 'struct' && device.members.length === type.fields.length) {
      startRegister();
      host = roundUp(host, alignmentOf(type));
      type.fields.forEach((field, index) => {
        const member = device.members[index];
        if (member) add(field.type, member.type, offset + member.offset);
      });
      if (!isConstant) host = roundUp(host, alignmentOf(type));
    } else throw unsupported(null, `the layout that Slang gives ${device.name}`);
  };
  add(whole, wholeOnDevice, 0);
  return { leaves, size: host };
}

/** As HLSL spells it. */
export function typeName(type: SlangType): string {
  if (type.kind === 'scalar') return type.scalarType.replace('float16', 'half').replace('32', '');
  if (type.kind === 'vector') return `${typeName(type.elementType)}${type.elementCount}`;
  if (type.kind === 'matrix') return `${typeName(type.elementType)}${type.rowCount}x${type.columnCount}`;
  if (type.kind === 'array') return `${typeName(type.elementType)}[${type.elementCount}]`;
  return (type.kind === 'struct' && type.name) || 'struct';
}
