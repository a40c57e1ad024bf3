import type { Grid } from '../../../shared/model.ts';
import type { Workgroup } from '../../simulator/workgroup.ts';

/** Some numbers for each thread of the running workgroup, which start at zero and are kept while it waits. */
export class StepCounts {
  current: Int32Array = new Int32Array();
  private readonly byGroup = new Map<Workgroup, { index: number; counts: Int32Array }>();

  constructor(
    private readonly workgroupSize: Grid,
    private readonly perThread: number,
  ) {}

  enter(workgroup: Workgroup): void {
    const [x, y, z] = this.workgroupSize;
    let known = this.byGroup.get(workgroup);
    if (known?.index !== workgroup.index)
      known = { index: workgroup.index, counts: new Int32Array(this.perThread * x * y * z) };
    this.byGroup.set(workgroup, known);
    this.current = known.counts;
  }
}
