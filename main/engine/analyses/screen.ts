/** Offers a check the machine's GPU, and sees that the check never depends on it. */
import { SCREEN_MODES, type ScreenMode } from '../../../shared/checked.ts';
import { UserError } from '../../../shared/errors.ts';
import type { Progress } from '../../analysis/pace.ts';
import type { ScreenDevice } from '../../analysis/screen/device.ts';
import type { ScreenOffer } from '../../analysis/screen/screening.ts';
import { SCREEN } from '../../drivers/drivers.ts';
import { CannotRun, type Needs } from '../kernel-process/run-task.ts';

const VARIABLE = 'KERNELSCOPE_SCREEN';
const OPENING = 'Opening the GPU';
/** Each launch's output takes new memory. glibc would give the last one's back to the system, and fault it in again. */
const KEEP_FREED = { MALLOC_MMAP_THRESHOLD_: String(2 ** 25), MALLOC_TRIM_THRESHOLD_: String(2 ** 28) };

function defaultMode(): ScreenMode {
  const given = process.env[VARIABLE] || 'auto';
  const mode = SCREEN_MODES.find((each) => each === given);
  if (!mode) throw new UserError(`${VARIABLE} is "${given}", and has to be one of ${SCREEN_MODES.join(', ')}.`);
  return mode;
}

/** In the engine. If a driver crashes or hangs the check's process, the check is made again without it, and any `remarks` say so. */
export async function withScreen<Report extends object>(
  job: Progress,
  asked: ScreenMode | undefined,
  check: (job: Progress, mode: ScreenMode, needs?: Needs) => Promise<Report>,
): Promise<Report> {
  const mode = asked ?? defaultMode();
  if (mode === 'never') return check(job, mode);
  let wasOpened = false;
  const progress: Progress['progress'] = (message, fraction) => {
    wasOpened ||= message === OPENING;
    job.progress(message, fraction);
  };
  try {
    const environment = async (): Promise<Record<string, string>> => ({
      ...KEEP_FREED,
      ...(await SCREEN?.environment(mode === 'always')),
    });
    return await check({ ...job, progress }, mode, { environment });
  } catch (error) {
    if (mode === 'always' || !wasOpened || !(error instanceof CannotRun)) throw error;
    const report = await check(job, 'never');
    if (!('remarks' in report && Array.isArray(report.remarks))) return report;
    return { ...report, remarks: [...report.remarks, `The GPU was not used, since with it ${error.message}.`] };
  }
}

/** In the check's process. `announce` tells the engine at once. */
export function screenOffer(mode: ScreenMode, announce: (message: string) => void): ScreenOffer | undefined {
  if (mode === 'never') return undefined;
  const takesAll = mode === 'always';
  let opened: Promise<ScreenDevice | null> | undefined;
  const open = async (): Promise<ScreenDevice | null> => {
    announce(OPENING);
    if (!SCREEN && takesAll) throw new UserError('This Kernelscope has no driver that can screen a launch.');
    return SCREEN?.open(takesAll) ?? null;
  };
  return { takesAll, open: () => (opened ??= open()) };
}
