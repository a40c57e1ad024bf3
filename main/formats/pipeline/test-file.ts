/** Reads a test in the format of llvm/offload-test-suite. */
import { z } from 'zod';
import { SCALAR_SIZES } from '../../../shared/data-type.ts';
import { formatBytes } from '../../../shared/format.ts';
import type { Grid } from '../../../shared/model.ts';
import { viewOf } from '../../../shared/scalars.ts';
import type { Macro } from '../../languages/translation.ts';
import { TestError, unsupported } from '../../languages/test-error.ts';
import { LocatedYaml, type LineOf } from './located-yaml.ts';
import { compilerOptionsOf } from './run-lines.ts';
import { findUnsupported, pipelineSchema, type BufferEntry, type ResourceEntry, type ResultEntry } from './schema.ts';
import { inPlace, onlySection, splitSections, type Section } from './sections.ts';
import { FORMATS, writeValue } from './values.ts';

const LARGEST_FILL = 256 * 2 ** 20;

export interface TestBuffer extends Pick<BufferEntry, 'Name' | 'Format' | 'Channels' | 'Stride'> {
  readonly bytes: Uint8Array;
  readonly lineOf: LineOf;
}

export interface TestResource extends ResourceEntry {
  readonly set: number;
  readonly buffer: TestBuffer;
  readonly line: number;
}

export interface TestResult extends ResultEntry {
  readonly actual: TestBuffer;
  readonly expected: TestBuffer;
  readonly line: number;
}

export interface PipelineTest {
  /** With LF for each line break. */
  readonly text: string;
  readonly language: 'hlsl' | 'wgsl';
  /** Its lines are numbered as the file's. */
  readonly source: string;
  readonly macros: readonly Macro[];
  /** Otherwise a `half` is 32 bits wide, as in DXC. */
  readonly hasHalves: boolean;
  readonly entry: string;
  readonly entryLine: number;
  readonly grid: Grid;
  readonly buffers: readonly TestBuffer[];
  readonly resources: readonly TestResource[];
  readonly results: readonly TestResult[];
}

/** Other YAML sections hold rules for comparing images. */
function isPipeline({ name, text }: Section): boolean {
  return /\.ya?ml$/i.test(name) && (/^pipeline/i.test(name) || /^\s*Shaders:/m.test(text));
}

function bytesOf(entry: BufferEntry, lineOf: LineOf): Uint8Array {
  const { Name, Format, Data, FillValue } = entry;
  const size = SCALAR_SIZES[FORMATS[Format]];
  const filled = entry.FillSize ?? entry.ZeroInitSize ?? 0;
  if (filled > 0 && Data) throw new TestError(lineOf('Data'), `${Name} has both Data and FillSize.`);
  if (filled === 0 && !Data?.length) throw new TestError(lineOf(), `${Name} needs Data, or a FillSize in bytes.`);
  if (filled === 0 && FillValue !== undefined) throw new TestError(lineOf('FillValue'), 'FillValue needs a FillSize.');
  if (filled > LARGEST_FILL) throw unsupported(lineOf('FillSize'), `a FillSize over ${formatBytes(LARGEST_FILL)}`);

  const values = Data ?? [FillValue ?? '0'];
  const bytes = new Uint8Array(size * values.length);
  const view = viewOf(bytes);
  for (const [index, text] of values.entries()) {
    const problem = writeValue(view, index * size, Format, text);
    if (problem) throw new TestError(Data ? lineOf('Data', index) : lineOf('FillValue'), `In ${Name}, ${problem}.`);
  }
  return Data ? bytes : new Uint8Array(Buffer.alloc(filled, bytes));
}

function checkResult({ Rule, ULPT, Epsilon, actual, expected, line }: TestResult): void {
  if (Rule === 'BufferExact') return;
  const [key, given] = Rule === 'BufferFloatULP' ? ['ULPT', ULPT] : ['Epsilon', Epsilon];
  if (given === undefined) throw new TestError(line, `${Rule} needs ${key}.`);
  if (actual.Format !== expected.Format || !actual.Format.startsWith('Float')) {
    const formats = `${actual.Name} is ${actual.Format} and ${expected.Name} is ${expected.Format}`;
    throw new TestError(line, `${Rule} needs two buffers of one float format, but ${formats}.`);
  }
}

/** @throws TestError */
export function parseTest(given: string): PipelineTest {
  const text = given.replace(/\r\n?/g, '\n');
  const sections = splitSections(text);
  const yaml = new LocatedYaml(inPlace(onlySection(sections, isPipeline, 'pipeline.yaml')));
  const { lineOf } = yaml;
  const beyond = findUnsupported(yaml.read(z.unknown()));
  if (beyond) throw unsupported(lineOf(...beyond.path), beyond.feature);
  const shader = onlySection(sections, ({ name }) => /\.(hlsl|wgsl)$/i.test(name), 'source.hlsl');
  const { Shaders, DispatchParameters, Buffers, DescriptorSets, Results } = yaml.read(pipelineSchema);
  const [{ Entry, DispatchSize }] = Shaders;
  const grid = DispatchParameters?.DispatchGroupCount;
  if (grid && DispatchSize)
    throw new TestError(lineOf('DispatchParameters'), 'The grid is given twice, here and as DispatchSize.');

  const language = /\.wgsl$/i.test(shader.name) ? 'wgsl' : 'hlsl';
  const { macros, hasHalves, entry } = compilerOptionsOf(text) ?? {
    macros: [],
    hasHalves: Buffers.some(({ Format }) => Format === 'Float16'),
    entry: null,
  };
  if (entry && entry.text !== Entry)
    throw new TestError(entry.line, `-E names ${entry.text}, but the pipeline's Entry is ${Entry}.`);
  if (language === 'wgsl' && macros[0]) throw unsupported(macros[0].line, '-D for WGSL, which has no macros');

  const buffers = new Map<string, TestBuffer>();
  for (const [index, entry] of Buffers.entries()) {
    const { Name, Format, Channels, Stride } = entry;
    const within: LineOf = (...path) => lineOf('Buffers', index, ...path);
    if (buffers.has(Name)) throw new TestError(within(), `There are two buffers named ${Name}.`);
    if (Stride && (Channels ?? 1) !== 1) throw new TestError(within('Stride'), 'Give Stride or Channels, not both.');
    buffers.set(Name, { Name, Format, Channels, Stride, bytes: bytesOf(entry, within), lineOf: within });
  }
  const named = (name: string, line: number): TestBuffer => {
    const buffer = buffers.get(name);
    if (!buffer) throw new TestError(line, `No buffer is named ${name}. There are ${[...buffers.keys()].join(', ')}.`);
    return buffer;
  };

  const resources = DescriptorSets.flatMap(({ Resources }, set) =>
    Resources.map((entry, index) => {
      const line = lineOf('DescriptorSets', set, 'Resources', index);
      return { ...entry, set, line, buffer: named(entry.Name, line) };
    }),
  );
  const results = Results.map((entry, index) => ({
    ...entry,
    line: lineOf('Results', index),
    actual: named(entry.Actual, lineOf('Results', index, 'Actual')),
    expected: named(entry.Expected, lineOf('Results', index, 'Expected')),
  }));
  results.forEach(checkResult);
  return {
    text,
    language,
    source: inPlace(shader),
    macros,
    hasHalves,
    entry: Entry,
    entryLine: lineOf('Shaders', 0, 'Entry'),
    grid: grid ?? DispatchSize ?? [1, 1, 1],
    buffers: [...buffers.values()],
    resources,
    results,
  };
}
