/** Barriers and fences with no access or branch between them act as one, as in GLSL's `memoryBarrier(); barrier();`. */
import { THREAD_SCOPES, type BarrierSemantics, type SharedSpace } from '../ir.ts';

export class BarrierRun {
  private readonly calls: BarrierSemantics[] = [];
  private readonly orders: SharedSpace[][] = [];

  /** Gives the spaces that the call orders among the threads that wait there. A later fence may add to them. */
  add(call: BarrierSemantics): readonly SharedSpace[] {
    const own: SharedSpace[] = [];
    this.calls.push(call);
    this.orders.push(own);
    this.orders.forEach((spaces, i) => spaces.splice(0, Infinity, ...this.orderedBy(i)));
    return own;
  }

  /** A space is released at or before the wait, and acquired there or by any fence of the run. */
  private orderedBy(index: number): SharedSpace[] {
    const call = this.calls[index] as BarrierSemantics;
    const { waitsFor } = call;
    if (!waitsFor) return [];
    // Another barrier's spaces are that barrier's to order, so that each can be judged alone.
    const counts = (other: BarrierSemantics, at: number): boolean =>
      (at === index || !other.waitsFor) && THREAD_SCOPES.indexOf(other.scope) >= THREAD_SCOPES.indexOf(waitsFor);
    const released = this.calls.flatMap((other, at) => (at <= index && counts(other, at) ? other.releases : []));
    const acquired = this.calls.flatMap((other, at) => (counts(other, at) ? other.acquires : []));
    return [...new Set(released)].filter((space) => acquired.includes(space));
  }
}
