/** The variables at module scope that a kernel's code comes to use. */
import type { Variable } from '../../../ir/ir.ts';
import { isStored, runtimeArrayOf, type AddressSpace } from '../../../ir/types.ts';
import { DECORATION, STORAGE, TEXEL_BUFFER } from '../binary/enumerants.ts';
import { invalid, operand, refuse, type Instruction } from '../binary/instruction.ts';
import { isResource } from '../names.ts';
import type { Reading } from '../reading.ts';
import { isUniformBuffer, slotOf } from '../reflect.ts';
import type { Usage } from '../usage.ts';
import type { Constants } from './constants.ts';
import type { Nodes } from './nodes.ts';
import type { Pointer } from './pointers.ts';
import { INPUTS } from './subgroups.ts';
import { spaceOf } from './types.ts';

export class Globals {
  readonly variables = new Map<number, Variable>();

  constructor(
    private readonly reading: Reading,
    private readonly usage: Usage,
    private readonly constants: Constants,
    private readonly workgroupSize: readonly number[],
  ) {}

  pointerTo(n: Nodes, definition: Instruction): Pointer {
    const { module, names } = this.reading;
    const { result, operands } = definition;
    if (operands[0] === STORAGE.input) return { kind: 'value', value: this.input(n, result) };
    if (operands[0] === STORAGE.private && operands[1] && this.usage.accessTo(result) === 'read')
      return { kind: 'value', value: n.as(this.constants.of(operands[1]), n.types.ofVariable(definition)) };

    const variable = this.variables.get(result) ?? this.declare(n, definition);
    this.variables.set(result, variable);
    const { type: block, array, isUnwrapped } = names.contentsOf(definition);
    const isCoherent = module.isCoherent(result) || (isUnwrapped && module.isCoherent(block.result, 0));
    const { type, space, access } = variable;
    const reference = { kind: 'variable', variable, type, space, access, isCoherent, span: n.span } as const;
    return array
      ? { kind: 'descriptors', reference, isUnwrapped }
      : { kind: isUnwrapped ? 'block' : 'memory', reference };
  }

  private input(n: Nodes, id: number): ReturnType<Nodes['node']> {
    const { module, names } = this.reading;
    const builtIn = module.builtIn(id) ?? refuse(`The input ${names.of(id)}`);
    return builtIn === 'gl_WorkGroupSize'
      ? n.constant(n.types.vector('u32', 3), this.workgroupSize)
      : INPUTS[builtIn](n);
  }

  private declare(n: Nodes, definition: Instruction): Variable {
    const { reading, constants } = this;
    const { module, names, text } = reading;
    const { result: id, operands } = definition;
    const { type: block, array } = names.contentsOf(definition);
    const type = n.types.ofVariable(definition);
    const isBuffer = operands[0] === STORAGE.uniform && !isUniformBuffer(reading, definition);
    const space: AddressSpace = isBuffer ? 'storage' : spaceOf(operand(definition, 0));
    const image = block.op === 'TypeSampledImage' ? module.earlier(block, 0) : block;
    if (type.kind === 'texture' && image.operands[1] === TEXEL_BUFFER) refuse('A texel buffer');
    if (type.kind === 'texture' && type.channel.size !== 4) refuse(`An image of ${type.channel.name}`);
    const isHandle = type.kind === 'texture' || type.kind === 'sampler';
    if (!isHandle && !isStored(type)) refuse(type.name);
    if ((space === 'handle') !== isHandle || space === 'function') invalid(`%${id} is in the wrong storage class`);
    if (runtimeArrayOf(type) && !isResource(definition)) invalid(`%${id} has no fixed size`);

    const initial =
      operands[1] && (space === 'private' || space === 'workgroup') ? module.definition(operands[1]) : null;
    if (initial && space === 'workgroup' && initial.op !== 'ConstantNull')
      invalid('shared memory starts as other than zero');
    const given =
      initial &&
      isStored(type) &&
      (initial.op === 'ConstantNull' ? constants.zero(type) : constants.of(initial.result));
    return {
      id,
      name: names.of(id),
      type,
      space,
      access: space === 'uniform' || space === 'immediate' ? 'read' : 'read-write',
      slot: isResource(definition) ? slotOf(module, definition) : null,
      ...(array && { count: n.types.countOf(array) }),
      ...(space === 'workgroup' && module.has(block.result, DECORATION.block) && { isOverlaid: true }),
      initializer: given ? n.as(given, type) : null,
      span: text.declaration(id),
    };
  }
}
