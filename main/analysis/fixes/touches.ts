/** Which threads of some workgroups touch which elements of the buffers. */
import { nameWithPath } from '../../../shared/format.ts';
import type { AccessSite, Memory } from '../../ir/lowered/program.ts';
import type { ThreadId } from '../../simulator/host.ts';
import { MOST_THREADS } from '../../simulator/workgroup.ts';
import type { Trial } from '../execution/trial.ts';
import { pathIn } from '../findings/kernel/examined.ts';

export const SEVERAL = -1;

export const numberOf = ({ workgroup, thread }: ThreadId): number => workgroup * MOST_THREADS + thread;

export const isRead = ({ kind }: AccessSite): boolean => kind === 'load';

export const sitesInBuffers = ({ program }: Trial): AccessSite[] =>
  program.sites.filter(({ memory }) => memory?.space === 'storage');

export function elementAt({ name, memory }: AccessSite, offset: number): string {
  return nameWithPath(name, pathIn((memory as Memory).type, offset));
}

export class Touches {
  /** Of all accesses that stay within their buffer. */
  count = 0;
  /** By site and offset, the number of the one thread that touches it, or `SEVERAL`. */
  private readonly bySite: ReadonlyMap<AccessSite, ReadonlyMap<number, number>>;

  constructor(trial: Trial, chosen: readonly number[], sites = sitesInBuffers(trial)) {
    const bySite = (this.bySite = new Map(sites.map((site) => [site, new Map<number, number>()])));
    const byId = trial.program.sites.map((site) => bySite.get(site));
    let workgroup = 0;
    trial.aside({ chosen }).run({
      flavour: { observed: [...new Set(sites.map(({ memory }) => memory?.id ?? 0))] },
      observer: {
        enter: ({ index }) => (workgroup = index),
        access: (id, thread, _cell, offset) => {
          if (byId[id]) this.count++;
          const [own, known] = [numberOf({ workgroup, thread }), byId[id]?.get(offset)];
          if (known !== own && known !== SEVERAL) byId[id]?.set(offset, known === undefined ? own : SEVERAL);
        },
      },
    });
  }

  /** Who reads an element at any site, or who writes it, as `like` does. Its site may be of another version of the kernel. */
  toucherOf(like: AccessSite, offset: number): number | undefined {
    let found: number | undefined;
    for (const [site, touchers] of this.bySite) {
      const toucher = site.name === like.name && isRead(site) === isRead(like) ? touchers.get(offset) : undefined;
      if (toucher !== undefined) found = (found ?? toucher) === toucher ? toucher : SEVERAL;
    }
    return found;
  }

  /** An access of these that a changed kernel no longer makes. */
  lostIn(kept: Touches): [AccessSite, number] | undefined {
    return this.find((site, offset) => kept.toucherOf(site, offset) === undefined);
  }

  find(isSought: (site: AccessSite, offset: number) => boolean): [AccessSite, number] | undefined {
    for (const [site, touchers] of this.bySite)
      for (const offset of touchers.keys()) if (isSought(site, offset)) return [site, offset];
    return undefined;
  }
}
