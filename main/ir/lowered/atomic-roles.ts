/** What a kernel does with the values of its atomics, found by following data and control from each. */
import { Addresses } from './addresses.ts';
import {
  everyInstruction,
  sitesOf,
  type Atom,
  type Instruction,
  type Memory,
  type Program,
  type AccessSite,
} from './program.ts';

export interface AtomicRoles {
  /** Loops that end on the value of an atomic inside them, and so may be waiting for another thread. */
  readonly pollingLoops: ReadonlySet<number>;
  /**
   * Atomic loads and stores that are meant to be unordered: a load that polls, or that feeds or guards an update of the
   * same address; a store that such an update guards, as in releasing a lock or resetting a counter; a load of what
   * has just been waited for; and any that releases or acquires.
   */
  readonly deliberate: ReadonlySet<AccessSite>;
  /**
   * Plain loads that are meant to meet other threads' updates, though not their stores: one that guards an update of its address,
   * gives a compare-exchange its first guess, feeds a minimum or a maximum, or is coherent and in a loop.
   */
  readonly tolerant: ReadonlySet<AccessSite>;
  /** Other accesses that an atomic guards or makes wait, as if it ordered them. */
  readonly waitedFor: ReadonlySet<AccessSite>;
}

type Sources = ReadonlySet<AccessSite>;

const NONE: Sources = new Set();

function union(...sets: readonly (Sources | undefined)[]): Sources {
  const filled = sets.filter((set): set is Sources => !!set?.size);
  return filled.length > 1 ? new Set(filled.flatMap((set) => [...set])) : (filled[0] ?? NONE);
}

class Flow {
  readonly pollingLoops = new Set<number>();
  readonly deliberate = new Set<AccessSite>();
  readonly tolerant = new Set<AccessSite>();
  readonly waitedFor = new Set<AccessSite>();
  private readonly held = new Map<Atom | Memory, Sources>();
  /** For each open block, what decides whether it has been left. */
  private readonly exits = new Map<number, Sources>();
  private readonly loops: { readonly id: number; readonly outerLabels: ReadonlySet<number> }[] = [];
  /** The loops around each atomic. */
  private readonly around = new Map<AccessSite, readonly number[]>();
  /** Atomics that a loop before this point waited on. */
  private acquired: Sources = NONE;

  constructor(
    private readonly addresses: Addresses,
    private readonly updates: readonly AccessSite[],
  ) {}

  follow(body: readonly Instruction[], control: Sources): void {
    for (const instruction of body) this.instruction(instruction, union(control, ...this.exits.values()));
  }

  private of(...holders: readonly (Atom | Memory)[]): Sources {
    return union(...holders.map((holder) => this.held.get(holder)));
  }

  private give(holders: readonly (Atom | Memory)[], sources: Sources): void {
    for (const holder of sources.size > 0 ? holders : []) this.held.set(holder, union(this.held.get(holder), sources));
  }

  private fromAtomic(targets: readonly Atom[], site: AccessSite): void {
    this.give(targets, new Set([site]));
    this.around.set(
      site,
      this.loops.map(({ id }) => id),
    );
  }

  private noteGuards(site: AccessSite, control: Sources): void {
    const guards = [...union(control, this.acquired)].filter((guard) => guard !== site && guard.isAtomic);
    const own = site.isAtomic ? guards.filter((guard) => this.addresses.mayBeSame(guard, site)) : [];
    const isMeant = (guard: AccessSite): boolean =>
      site.kind === 'store' ? guard.kind === 'update' : this.acquired.has(guard);
    if (own.some(isMeant)) this.deliberate.add(site);
    else if (guards.length > own.length && (site.kind === 'load' || !site.isAtomic)) this.waitedFor.add(site);
  }

  private leave(label: number, control: Sources): void {
    this.exits.set(label, union(this.exits.get(label), control));
    for (const { id, outerLabels } of this.loops) {
      const polled = outerLabels.has(label) ? [...control].filter((site) => this.around.get(site)?.includes(id)) : [];
      if (polled.length > 0) this.pollingLoops.add(id);
      for (const site of polled) if (site.kind === 'load') this.deliberate.add(site);
      this.acquired = union(this.acquired, new Set(polled));
    }
  }

  private instruction(instruction: Instruction, control: Sources): void {
    switch (instruction.op) {
      case 'set':
        return this.give([instruction.target], union(control, this.of(...instruction.args)));
      case 'lanes':
        return this.give(instruction.targets, union(control, this.of(...instruction.args)));
      case 'load': {
        const { targets, place, site } = instruction;
        this.give(targets, this.of(place.memory, ...place.indices.map(({ value }) => value)));
        this.noteGuards(site, control);
        if (site.isAtomic) return this.fromAtomic(targets, site);
        if (!this.updates.some(({ memory }) => memory === site.memory)) return;
        if (site.isCoherent && site.loop !== null) this.tolerant.add(site);
        return this.give(targets, new Set([site]));
      }
      case 'store': {
        const { args, place, site } = instruction;
        if (!site.isAtomic && place.memory.space !== 'storage')
          this.give([place.memory], union(control, this.of(...args)));
        return this.noteGuards(site, control);
      }
      case 'update': {
        const { target, update, args, place, site } = instruction;
        // Lowering one element by another's value, as shortest paths and labelling do, converges in any order.
        const relaxes = (update === 'min' || update === 'max') && place.indices.length > 0;
        const guesses = union(control, update === 'compare' ? this.of(...args.slice(0, 1)) : NONE);
        for (const source of union(control, this.of(...args))) {
          const isSame = relaxes ? source.memory === site.memory : this.addresses.mayBeSame(source, site);
          if (source.kind !== 'load' || !isSame) continue;
          if (source.isAtomic) this.deliberate.add(source);
          else if (relaxes || guesses.has(source)) this.tolerant.add(source);
        }
        return this.fromAtomic([target], site);
      }
      case 'if':
        for (const body of [instruction.accept, instruction.reject])
          this.follow(body, union(control, this.of(instruction.condition)));
        return;
      case 'block':
        this.exits.set(instruction.label, NONE);
        this.follow(instruction.body, control);
        return void this.exits.delete(instruction.label);
      case 'break':
        return this.leave(instruction.label, control);
      case 'loop':
        this.loops.push({ id: instruction.id, outerLabels: new Set(this.exits.keys()) });
        // Twice from the outermost, for what one iteration leaves to the next.
        for (let pass = this.loops.length === 1 ? 2 : 1; pass > 0; pass--) this.follow(instruction.body, control);
        return void this.loops.pop();
    }
  }
}

const known = new WeakMap<Program, AtomicRoles>();

export function atomicRoles(program: Program): AtomicRoles {
  let roles = known.get(program);
  if (roles) return roles;
  const body = program.sites.some(({ isAtomic }) => isAtomic) ? program.body : [];
  const flow = new Flow(
    new Addresses(body),
    program.sites.filter(({ kind }) => kind === 'update'),
  );
  flow.follow(body, NONE);
  const { pollingLoops, deliberate, tolerant, waitedFor } = flow;
  for (const instruction of everyInstruction(body)) {
    const [first, ...others] = sitesOf(program, instruction);
    if (first?.ordering?.releases.length || first?.ordering?.acquires.length) deliberate.add(first);
    for (const set of [deliberate, tolerant, waitedFor])
      if (first && set.has(first)) for (const site of others) set.add(site);
  }
  known.set(program, (roles = { pollingLoops, deliberate, tolerant, waitedFor }));
  return roles;
}
