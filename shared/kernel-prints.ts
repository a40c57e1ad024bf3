/** What kernels print when they run on the CPU. */
import type { z } from 'zod';
import type { ThreadRef } from './findings.ts';
import { formatCount, plural } from './format.ts';
import { countLaunches } from './run-text.ts';
import { someThreads } from './watch.ts';

/** Without a launch, it is for all that print. */
export const printRequest = someThreads.partial({ launch: true });
export type PrintRequest = z.infer<typeof printRequest>;

export interface PrintedLine {
  readonly launch: number;
  readonly thread: ThreadRef;
  /** The debugger's step that prints it. */
  readonly step: number;
  /** Of the source. */
  readonly line: number;
  readonly text: string;
}

export interface KernelPrints {
  readonly run: number;
  /** The first that were printed, by launch, workgroup, thread and step. */
  readonly lines: readonly PrintedLine[];
  /** How many launches have a kernel that can print. */
  readonly launches: number;
  /** Past the limit: the other lines of the launch that reached it, and the launches after that, which were not run. */
  readonly omitted: number;
  readonly omittedLaunches: number;
  /** The launches that did not run to their end, each with a sentence. */
  readonly problems: readonly { readonly launch: number; readonly message: string }[];
}

/** Null if the limit left nothing out. */
export function describeCap({ lines, omitted, omittedLaunches }: KernelPrints): string | null {
  const sentences = [
    omitted > 0 && `That is ${formatCount(lines.length)} of ${plural(lines.length + omitted, 'line')}.`,
    omittedLaunches > 0 && `The limit leaves out ${countLaunches(omittedLaunches)} that may print more.`,
  ];
  return sentences.filter(Boolean).join(' ') || null;
}
