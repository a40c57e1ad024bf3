/** Writes part of a trace in a format that other tools read. */
import { createWriteStream } from 'node:fs';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import packageJson from '../../package.json' with { type: 'json' };
import type { ParsedRequest } from '../../shared/api.ts';
import { runtimeArray, scalarType } from '../../shared/data-type.ts';
import { UserError } from '../../shared/errors.ts';
import { nameOf } from '../../shared/format.ts';
import { withoutUrlSecrets } from '../../shared/url-secrets.ts';
import type { Catalog } from '../analysis/catalog.ts';
import { bufferAt, positionOf } from '../analysis/moments.ts';
import { csvLines, npyBytes, rawBytes, tableOf } from '../formats/buffer-files.ts';
import { profileCsv } from '../formats/csv.ts';
import { perfettoText } from '../formats/perfetto.ts';
import { sarifText } from '../formats/sarif.ts';
import { getBuffer } from '../trace/objects.ts';
import { listProfiles } from '../trace/profiles.ts';
import { getRun, RECORDING } from '../trace/runs.ts';
import { likelyType } from './buffers.ts';
import { checkTrace, type CheckRequest } from './check.ts';
import type { Workspace } from './handlers.ts';
import { isSameFile, writeNewFile } from './record/output-file.ts';
import { rebuild } from './replay/rebuild.ts';

type Request = ParsedRequest<'export'>;
type Subject = Request['subject'];
type Contents = Iterable<string | Uint8Array>;

function bufferContents(
  catalog: Catalog,
  { format, buffer: id, moment, scalar }: Extract<Subject, { buffer: number }>,
): Contents {
  const buffer = getBuffer(catalog.trace, id);
  const whole = { offset: 0, size: catalog.bufferSize(id) };
  const side = bufferAt(catalog.trace, id, moment);
  if (side.provenance(whole) === 'missing')
    throw new UserError(`Those contents of ${nameOf(buffer)} are not in the trace.`);
  if (format === 'raw') return rawBytes(side, whole);
  const table = tableOf(
    side,
    whole.size,
    scalar ? runtimeArray(scalarType(scalar)) : likelyType(catalog, moment.run, id),
  );
  return format === 'npy' ? npyBytes(table) : csvLines(table);
}

function contentsOf(catalog: Catalog, subject: Exclude<Subject, { format: 'sarif' }>): Contents {
  if (subject.format === 'perfetto') return perfettoText(catalog, getRun(catalog.trace, subject.run).id);
  if (subject.format !== 'profile-csv') return bufferContents(catalog, subject);
  const profile = listProfiles(catalog.trace).find(({ id }) => id === (subject.profile ?? id));
  if (!profile)
    throw new UserError('The trace holds no profile. Run `kernelscope profile` first, or name a buffer with --buffer.');
  return [profileCsv(withoutUrlSecrets(profile))];
}

/** Gives the file's path. `check` steers the check that SARIF reports. */
export async function exportTrace(
  workspace: Workspace,
  { trace, subject, output, replace }: Request,
  check: Omit<CheckRequest, 'trace'> = {},
): Promise<string> {
  if (isSameFile(output, trace)) throw new UserError('An export cannot replace its own trace.');
  const save = (contents: Contents, file: string): Promise<void> =>
    pipeline(contents, createWriteStream(file), { signal: workspace.signal });
  return writeNewFile(resolve(output), replace, async (file) => {
    if (subject.format === 'sarif') {
      const report = withoutUrlSecrets(await checkTrace(workspace, { ...check, trace }));
      return save([sarifText(report, packageJson.version, process.cwd())], file);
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
}
