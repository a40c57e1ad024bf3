import { Option, type Command } from 'commander';
import { SCALAR_SIZES, type Scalar } from '../../shared/data-type.ts';
import { UserError } from '../../shared/errors.ts';
import { formatCount, nameOf } from '../../shared/format.ts';
import type { BufferLayout } from '../../shared/layout.ts';
import { between, cutAt, type Range } from '../../shared/ranges.ts';
import { fitsJson, formatByte, formatScalar, READ_SCALAR, viewOf } from '../../shared/scalars.ts';
import { coordinatesIn, countOf, formatShape, type Shape } from '../../shared/shape.ts';
import { readLayoutOf } from '../engine/check/layouts.ts';
import { withBufferAt, type BufferAt } from '../engine/queries/buffer-at.ts';
import { momentOf, withMomentOptions, type MomentFlags } from './moment-options.ts';
import { printable, wholeNumber, write } from './output.ts';
import { shapeOption } from './shape-option.ts';
import { inWorkspace } from './workspace.ts';

const BLOCK_BYTES = 256 * 1024;
const PER_LINE = 8;

type Format = Scalar | 'hex';
type Side = BufferAt['side'];

interface DumpOptions extends MomentFlags {
  readonly buffer: string;
  readonly as?: Format;
  readonly layout?: string;
  readonly field?: string;
  readonly shape?: Shape;
  readonly start: number;
  readonly count?: number;
  readonly json?: true;
}

function widthOf(format: Format): number {
  return format === 'hex' ? 1 : SCALAR_SIZES[format];
}

function jsonValue(value: number | bigint): string {
  if (Object.is(value, -0)) return '-0';
  return fitsJson(value) ? String(value) : `"${value}"`;
}

function* textBlocks(side: Side, range: Range, format: Format, json: boolean): Generator<string[]> {
  const width = widthOf(format);
  for (const part of cutAt({ offset: 0, size: range.size }, BLOCK_BYTES)) {
    const view = viewOf(side.read({ offset: range.offset + part.offset, size: part.size }).bytes);
    yield Array.from({ length: part.size / width }, (_, i) => {
      if (format === 'hex') return json ? `"${formatByte(view.getUint8(i))}"` : formatByte(view.getUint8(i));
      const value = READ_SCALAR[format](view, i * width);
      return json ? jsonValue(value) : formatScalar(value, format);
    });
  }
}

function startOf({ fields }: BufferLayout): number {
  return Math.min(...fields.map(({ offset }) => offset));
}

/** Where an element's last field ends, which may be before the stride or past it. */
function extentOf({ fields }: BufferLayout): number {
  return Math.max(...fields.map(({ offset, type }) => offset + SCALAR_SIZES[type]));
}

/** One text for each element from `start` up to `end`. */
function* elementBlocks(
  side: Side,
  start: number,
  end: number,
  layout: BufferLayout,
  json: boolean,
): Generator<string[]> {
  const { stride, fields } = layout;
  const lead = startOf(layout);
  for (const { offset: first, size: count } of cutAt(between(start, end), Math.ceil(BLOCK_BYTES / stride))) {
    const range = between(first * stride + lead, (first + count - 1) * stride + extentOf(layout));
    const view = viewOf(side.read(range).bytes);
    yield Array.from({ length: count }, (_, i) => {
      const cells = fields.map(({ name, type, offset }) => {
        const value = READ_SCALAR[type](view, i * stride + offset - lead);
        return json ? `${JSON.stringify(name)}:${jsonValue(value)}` : `${name} = ${formatScalar(value, type)}`;
      });
      return json ? `{${cells.join(',')}}` : printable(cells.join('  '));
    });
  }
}

async function printJsonValues(heading: object, blocks: Iterable<string[]>): Promise<void> {
  await write(`${JSON.stringify(heading).slice(0, -1)},"values":[`);
  let separator = '';
  for (const block of blocks) {
    await write(separator + block.join(','));
    separator = ',';
  }
  await write(']}\n');
}

/** A line ends where a row of the shape does. */
async function printLines(first: number, blocks: Iterable<string[]>, perLine: number, shape: Shape): Promise<void> {
  const row = shape.length > 1 ? (shape.at(-1) as number) : Infinity;
  let index = first;
  for (const block of blocks) {
    const width = perLine === 1 ? 0 : block.reduce((widest, text) => Math.max(widest, text.length), 0);
    let lines = '';
    for (let i = 0; i < block.length;) {
      const cells = block.slice(i, i + Math.min(perLine, row - (index % row))).map((text) => text.padStart(width));
      lines += `${`[${coordinatesIn(shape, index).join('][')}]`.padStart(10)}  ${cells.join('  ')}\n`;
      i += cells.length;
      index += cells.length;
    }
    await write(lines);
  }
}

async function dump(
  { buffer, size, side, scalar, shape: storedShape, field, warningAbout }: BufferAt,
  options: DumpOptions,
): Promise<void> {
  const { run, start, count = Infinity, json = false } = options;
  const moment = momentOf(options);
  const own = options.field === undefined ? undefined : field(options.field);
  const given = options.layout === undefined ? undefined : readLayoutOf(options.layout, buffer);
  const format = own ?? given?.layout ?? options.as ?? scalar() ?? 'u32';
  const shape = options.shape ?? given?.shape ?? (format === scalar() ? storedShape() : undefined);
  const isDeclared = typeof format === 'object';
  const as = isDeclared ? (options.field ?? 'declared') : format;
  const [stride, extent] = isDeclared ? [format.stride, extentOf(format)] : [widthOf(format), widthOf(format)];
  const length = own?.length ?? Math.max(0, Math.floor((size - extent) / stride) + 1);
  if (shape && (options.shape ?? given?.shape) && countOf(shape) > length)
    throw new UserError(
      `${nameOf(buffer)} holds ${formatCount(length)} ${as} values, too few for a shape of ${formatShape(shape)}.`,
    );
  if (start > 0 && start >= length) {
    throw new UserError(`${nameOf(buffer)} holds ${formatCount(length)} ${as} values, so there is no index ${start}.`);
  }
  const end = Math.min(length, start + count);
  const first = start * stride + (isDeclared ? startOf(format) : 0);
  const range = between(first, end > start ? (end - 1) * stride + extent : first);

  const when = 'launch' in moment ? `${moment.at} launch ${moment.launch} of run ${run}` : `at the end of run ${run}`;
  const source = side.provenance(range);
  if (source === 'missing') throw new UserError(`The contents of ${nameOf(buffer)} ${when} are not in the trace.`);
  const warning = warningAbout(source);
  if (warning) console.error(printable(warning));

  const blocks = isDeclared ? elementBlocks(side, start, end, format, json) : textBlocks(side, range, format, json);
  if (json)
    return printJsonValues({ buffer: buffer.label, id: buffer.id, ...moment, as, shape, start, source }, blocks);
  await write(printable(`${nameOf(buffer)} ${when}, as ${as} (${source})\n`));
  return printLines(start, blocks, isDeclared ? 1 : PER_LINE, shape ?? [length]);
}

export function registerDump(program: Command): void {
  const command = program
    .command('dump')
    .description("print a buffer's values")
    .argument('<trace>')
    .requiredOption('--buffer <label>', "the buffer's label or id");
  withMomentOptions(command)
    .addOption(
      new Option('--as <type>', "the values' type (default: the kernel's at that moment)").choices([
        ...Object.keys(SCALAR_SIZES),
        'hex',
      ]),
    )
    .addOption(new Option('--layout <file>', 'print elements by the fields that this file declares').conflicts('as'))
    .addOption(new Option('--field <name>', "print one of a Taichi program's fields").conflicts(['as', 'layout']))
    .addOption(shapeOption())
    .option('--start <index>', 'the first value', wholeNumber, 0)
    .option('--count <n>', 'how many values (default: all)', wholeNumber)
    .option('--json', 'print one JSON document')
    .action((path: string, options: DumpOptions) =>
      inWorkspace((workspace) =>
        withBufferAt(workspace, path, options.buffer, momentOf(options), (found) => dump(found, options)),
      ),
    );
}
