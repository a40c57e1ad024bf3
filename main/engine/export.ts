/** Writes part of a trace in a format that other tools read. */
import { createWriteStream } from 'node:fs';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { BufferView, Exported, ParsedRequest } from '../../shared/api.ts';
import { UserError } from '../../shared/errors.ts';
import { nameOf } from '../../shared/format.ts';
import { declarationFor, layoutFor } from '../../shared/layout.ts';
import type { Moment, ObjectRef } from '../../shared/model.ts';
import { intersect } from '../../shared/ranges.ts';
import { countOf } from '../../shared/shape.ts';
import { withoutUrlSecrets } from '../../shared/url-secrets.ts';
import { typeAt, typeOfView } from '../analysis/buffers/buffer-type.ts';
import type { Catalog } from '../trace/catalog.ts';
import { requireIntact } from '../analysis/intact.ts';
import { bufferAt, positionOf } from '../analysis/buffers/moments.ts';
import { findSuspects } from '../analysis/ordering/suspects.ts';
import { csvLines, npyBytes, npyWarning, rawBytes } from '../formats/buffer-files.ts';
import { tableOf } from '../formats/buffer-table.ts';
import { profileCsv } from '../formats/csv.ts';
import { perfettoText } from '../formats/perfetto.ts';
import { sarifText } from '../formats/sarif.ts';
import { getLayouts } from '../trace/layouts.ts';
import { getBuffer, objectRef } from '../trace/objects.ts';
import { listProfiles } from '../trace/profiles.ts';
import { getRun, RECORDING } from '../trace/runs.ts';
import { unlikeReplayWarning } from './queries/buffers.ts';
import { checkTrace, type CheckRequest } from './check/check.ts';
import type { Workspace } from './handlers.ts';
import { isSameFile, writeNewFile } from '../recording/output-file.ts';
import { rebuild } from './replay/rebuild.ts';

type Request = ParsedRequest<'export'>;
type Subject = Request['subject'];
type Contents = Iterable<string | Uint8Array>;

interface Prepared extends Partial<Omit<Exported, 'path'>> {
  readonly contents: Contents;
}

function defaultView(catalog: Catalog, buffer: ObjectRef, moment: Moment): BufferView {
  const layout = layoutFor(getLayouts(catalog.trace), buffer);
  if (layout) return { as: 'layout', layout };
  return typeAt(catalog, buffer.id, moment)?.view ?? { as: 'scalar', scalar: 'u32' };
}

function bufferContents(catalog: Catalog, subject: Extract<Subject, { buffer: number }>): Prepared {
  const { format, buffer: id, moment, view } = subject;
  const buffer = objectRef(catalog.trace, getBuffer(catalog.trace, id).id);
  const whole = { offset: 0, size: catalog.bufferSize(id) };
  // A refused launch may bind more than its buffer has.
  const range = intersect(subject.range ?? whole, whole) ?? { offset: 0, size: 0 };
  const side = bufferAt(catalog.trace, id, moment);
  const source = side.provenance(range);
  if (source === 'missing') throw new UserError(`Those contents of ${nameOf(buffer)} are not in the trace.`);
  const warning = unlikeReplayWarning(catalog.trace, moment.run, source);
  if (format === 'raw') return { contents: rawBytes(side, range), warning };
  const type = typeOfView(catalog, moment.run, view ?? defaultView(catalog, buffer, moment));
  const declared = range.offset === 0 ? declarationFor(getLayouts(catalog.trace), buffer).shape : undefined;
  // A stored shape never cuts an export short.
  const fits = declared && countOf(declared) === tableOf(side, range, type).rows;
  const table = tableOf(side, range, type, subject.shape ?? (fits ? declared : undefined));
  if (format === 'csv') return { contents: csvLines(table), type: type.name, warning };
  const warnings = [warning, npyWarning(table)].filter(Boolean);
  return { contents: npyBytes(table), type: type.name, warning: warnings.join(' ') || null };
}

function contentsOf(catalog: Catalog, subject: Exclude<Subject, { format: 'sarif' | 'perfetto' }>): Prepared {
  if (subject.format !== 'profile-csv') return bufferContents(catalog, subject);
  const profile = listProfiles(catalog.trace).find(({ id }) => id === (subject.profile ?? id));
  if (!profile)
    throw new UserError('The trace holds no profile. Run `kernelscope profile` first, or name a buffer with --buffer.');
  return { contents: [profileCsv(withoutUrlSecrets(profile))] };
}

/** `check` steers the check that SARIF reports, and that finds a timeline's hazards. */
export async function exportTrace(
  workspace: Workspace,
  { trace, subject, output, replace }: Request,
  check: Pick<CheckRequest, 'layout' | 'suppressions'> = {},
): Promise<Exported> {
  if (isSameFile(output, trace)) throw new UserError('An export cannot replace its own trace.');
  let exported: Exported = { path: resolve(output), type: null, warning: null };
  function save({ contents, ...notes }: Prepared, file: string): Promise<void> {
    exported = { ...exported, ...notes };
    return pipeline(contents, createWriteStream(file), { signal: workspace.signal });
  }
  await writeNewFile(exported.path, replace, async (file) => {
    if (subject.format === 'sarif') {
      const report = await checkTrace(workspace, { ...check, trace, run: subject.run, full: subject.full });
      return save({ contents: [sarifText(report, trace, process.cwd())] }, file);
    }
    const runs = 'buffer' in subject ? [subject.moment.run] : subject.format === 'perfetto' ? [subject.run] : [];
    await workspace.traces.use(trace, (catalog) => requireIntact(catalog.trace, runs, workspace));
    if (subject.format === 'perfetto') {
      const { run } = subject;
      // Kernels are run only where the bindings leave room for a hazard.
      const mayHaveHazards = await workspace.traces.use(
        trace,
        (catalog) => findSuspects(catalog, getRun(catalog.trace, run).id).size > 0,
      );
      const { findings = [] } = mayHaveHazards ? await checkTrace(workspace, { ...check, trace, run }) : {};
      workspace.progress('Writing');
      return workspace.traces.use(trace, (catalog) => save({ contents: perfettoText(catalog, run, findings) }, file));
    }
    if ('buffer' in subject && subject.moment.run === RECORDING) {
      const { buffer, moment } = subject;
      await rebuild(workspace, trace, (catalog) => [
        { buffer, offset: 0, size: catalog.bufferSize(buffer), position: positionOf(catalog.trace, moment) },
      ]);
    }
    workspace.progress('Writing');
    return workspace.traces.use(trace, (catalog) => save(contentsOf(catalog, subject), file));
  });
  return exported;
}
