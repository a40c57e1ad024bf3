/** A thread for each core, each started when there is first work for it. They end with the process. */
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { Crew, Piece, PieceReport } from '../../analysis/findings/crew/piece.ts';
import { builtScript } from '../../host/paths.ts';
import type { TraceFile } from '../kernel-process/messages.ts';

/** One to work on, and one to go on with while the thread that hands them out is busy. */
const MOST_HELD = 2;

interface Order {
  readonly piece: Piece;
  resolve(report: PieceReport): void;
  reject(error: unknown): void;
}

/** `tick` is called while they work, since their own work limit stops a hang. */
export function crewFor({ path, file }: TraceFile, tick: () => void): Crew {
  const size = availableParallelism();
  const waiting: Order[] = [];
  const hands: { readonly worker: Worker; readonly held: Order[] }[] = [];

  setInterval(() => hands.some(({ held }) => held.length > 0) && tick(), 1000);

  const hire = (): (typeof hands)[number] => {
    const worker = new Worker(builtScript('crew.worker'), { workerData: { path, file }, execArgv: [] });
    const held: Order[] = [];
    worker.on('message', (report: PieceReport) => {
      held.shift()?.resolve(report);
      handOut();
    });
    worker.on('error', (error) => [...held, ...waiting].forEach((order) => order.reject(error)));
    hands.push({ worker, held });
    return { worker, held };
  };
  const handOut = (): void => {
    while (waiting.length > 0) {
      const [freest] = hands.toSorted((a, b) => a.held.length - b.held.length);
      const hand = !freest || (freest.held.length > 0 && hands.length < size) ? hire() : freest;
      if (hand.held.length >= MOST_HELD) return;
      const order = waiting.shift() as Order;
      hand.held.push(order);
      hand.worker.postMessage(order.piece);
    }
  };
  const examine: Crew['examine'] = (piece) =>
    new Promise((resolve, reject) => {
      waiting.push({ piece, resolve, reject });
      handOut();
    });
  return { size, examine };
}
