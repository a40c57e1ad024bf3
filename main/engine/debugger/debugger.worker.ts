import type { DebugRequest, WriterRequest } from '../../../shared/debugger.ts';
import type { PrintRequest } from '../../../shared/kernel-prints.ts';
import type { WatchRequest } from '../../../shared/watch.ts';
import { debugThread, findWriters, listPrinted, watch } from '../../analysis/debugger/debugger.ts';
import type { TraceFile } from '../kernel-process/messages.ts';
import { serveTasks, type Tasks } from '../kernel-process/serve-tasks.ts';

const TASKS = {
  debugThread: (session, request: TraceFile & DebugRequest) => debugThread(session.open(request), request, session.job),
  findWriters: (session, request: TraceFile & WriterRequest) =>
    findWriters(session.open(request), request, session.job),
  listPrinted: (session, request: TraceFile & PrintRequest) => listPrinted(session.open(request), request, session.job),
  watch: (session, request: TraceFile & WatchRequest) => watch(session.open(request), request, session.job),
} satisfies Tasks;
export type DebuggerTasks = typeof TASKS;
serveTasks(TASKS);
