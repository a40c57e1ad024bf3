/** All that is known of a module before any entry point or specialization is chosen. */
import { Rejection } from '../../ir/error.ts';
import { Module, type EntryPoint, type SpirvFunction } from './binary/module.ts';
import { Names } from './names.ts';
import { outlineOf, type Outline } from './outline/outline.ts';
import { dialectOf, type Dialect } from './dialect.ts';
import { EmbeddedFiles } from './text/embedded-files.ts';
import { EmbeddedText } from './text/embedded-text.ts';
import { Listing } from './text/listing.ts';
import type { ModuleText } from './text/module-text.ts';
import { TypeNames } from './type-names.ts';
import { Usage } from './usage.ts';

export class Reading {
  readonly module: Module;
  readonly files: EmbeddedFiles | null;
  readonly hasSource: boolean;
  readonly names: Names;
  readonly dialect: Dialect;
  readonly typeNames: TypeNames;
  readonly text: ModuleText;
  private readonly outlines = new Map<SpirvFunction, Outline>();
  private readonly usages = new Map<EntryPoint, Usage>();

  /** @throws Rejection */
  constructor(bytes: Uint8Array) {
    const module = (this.module = new Module(bytes));
    const files = (this.files = EmbeddedFiles.of(module));
    this.hasSource = files !== null;
    this.names = new Names(module, !files);
    this.dialect = dialectOf(files && module.debug.language);
    this.typeNames = new TypeNames(module, this.names, this.dialect);
    this.text = files ? new EmbeddedText(this, files) : new Listing(this);
  }

  /** Null for the only one. */
  entryPoint(name: string | null): EntryPoint {
    const all = this.module.entryPoints;
    const [found, other] = name === null ? all : all.filter((entry) => entry.name === name);
    if (found && (!other || name !== null)) return found;
    const names = all.slice(0, 16).map((entry) => JSON.stringify(entry.name.slice(0, 80)));
    const reason = found
      ? `The module has several compute entry points: ${names.join(', ')}`
      : `The module has no compute entry point${name === null ? '' : ` '${name}'`}`;
    throw new Rejection(reason, 0, false);
  }

  outline(whole: SpirvFunction): Outline {
    const outline = this.outlines.get(whole) ?? outlineOf(this.module, this.names, whole, this.hasSource);
    this.outlines.set(whole, outline);
    return outline;
  }

  usage(entry: EntryPoint): Usage {
    const usage = this.usages.get(entry) ?? new Usage(this.module, entry.function);
    this.usages.set(entry, usage);
    return usage;
  }
}
