/** A thread of the process that checks, which examines the pieces that it is sent. */
import { parentPort, workerData } from 'node:worker_threads';
import { examinePiece, type Piece } from '../../analysis/findings/crew/piece.ts';
import { APIS } from '../../drivers/drivers.ts';
import { Catalog } from '../../trace/catalog.ts';
import { Trace } from '../../trace/trace.ts';
import { findingsFor } from '../drivers.ts';
import type { TraceFile } from '../kernel-process/messages.ts';

const { path, file } = workerData as TraceFile;
const catalog = new Catalog(Trace.open(path, file), APIS);
const apiFindings = await findingsFor(catalog.api.name);
parentPort?.on('message', (piece: Piece) => parentPort?.postMessage(examinePiece({ catalog, apiFindings }, piece)));
