import { Option, type Command } from 'commander';
import type { ParsedRequest } from '../../shared/api.ts';
import { SCALAR_SIZES, type Scalar } from '../../shared/data-type.ts';
import { UserError } from '../../shared/errors.ts';
import { readLayoutOf } from '../engine/check/layouts.ts';
import { exportTrace } from '../engine/export.ts';
import type { Workspace } from '../engine/handlers.ts';
import { bufferNamed } from '../engine/queries/traces.ts';
import { momentOf, withMomentOptions, type MomentFlags } from './moment-options.ts';
import { print, printable, printJson } from './output.ts';
import { shapeOption } from './shape-option.ts';
import { inWorkspace } from './workspace.ts';

const FORMATS = ['perfetto', 'npy', 'csv', 'raw', 'sarif'] as const;

interface Flags extends MomentFlags {
  readonly format: (typeof FORMATS)[number];
  readonly output: string;
  readonly force?: true;
  readonly buffer?: string;
  readonly as?: Scalar;
  readonly layout?: string;
  readonly shape?: number[];
  readonly suppressions?: string;
  readonly full?: true;
  readonly json?: true;
}

async function subjectOf(
  workspace: Workspace,
  trace: string,
  flags: Flags,
): Promise<ParsedRequest<'export'>['subject']> {
  const { format, buffer, run, as: scalar, layout, full } = flags;
  if (format === 'perfetto') return { format, run };
  if (format === 'sarif') return { format, run, full: full === true };
  if (buffer !== undefined) {
    const named = await bufferNamed(workspace, trace, buffer);
    const given = layout === undefined ? {} : readLayoutOf(layout, named);
    const subject = { format, buffer: named.id, moment: momentOf(flags), shape: flags.shape ?? given.shape };
    if (given.layout) return { ...subject, view: { as: 'layout', layout: given.layout } };
    return { ...subject, view: scalar && { as: 'scalar', scalar } };
  }
  if (format === 'csv') return { format: 'profile-csv' };
  throw new UserError(`Name the buffer to write as ${format}, with --buffer.`);
}

export function registerExport(program: Command): void {
  withMomentOptions(
    program
      .command('export')
      .description('write a timeline, a buffer, a profile or the findings for another tool')
      .argument('<trace>')
      .addOption(
        new Option('--format <format>', 'csv is a buffer with --buffer, and otherwise the last profile')
          .choices(FORMATS)
          .makeOptionMandatory(),
      )
      .requiredOption('-o, --output <file>', 'where to write')
      .option('--force', 'replace the output if it exists')
      .option('--buffer <label>', "the buffer's label or id"),
  )
    .addOption(
      new Option(
        '--as <type>',
        "the buffer's values (default: its declared layout, or its type at that moment)",
      ).choices(Object.keys(SCALAR_SIZES)),
    )
    .addOption(new Option('--layout <file>', "the buffer's fields; for sarif, as for check").conflicts('as'))
    .addOption(shapeOption())
    .option('--suppressions <file>', 'for sarif, as for check')
    .option('--full', 'for sarif, as for check')
    .option('--json', 'print one JSON document')
    .action(async (trace: string, flags: Flags) => {
      const { output, force, layout, suppressions, json } = flags;
      const { path, type, warning } = await inWorkspace(async (workspace) => {
        const subject = await subjectOf(workspace, trace, flags);
        return exportTrace(workspace, { trace, subject, output, replace: force === true }, { layout, suppressions });
      });
      if (warning) console.error(printable(warning));
      if (json) printJson({ path, type });
      else print(`Wrote ${path}${type ? `, as ${type}` : ''}`);
    });
}
