/** Writes a replay's steps into its run. */
import type { DeviceInfo } from '../../../shared/model.ts';
import type { Catalog } from '../../trace/catalog.ts';
import type { Work } from '../../replay/backend.ts';
import type { Issued } from '../../replay/execute.ts';
import { findSubmit, linkError } from '../../trace/host-calls.ts';
import type { Command } from '../../trace/operations.ts';
import { addDevice, RECORDING } from '../../trace/runs.ts';
import { summarizeTimeline } from '../../trace/timeline-summary.ts';
import { RunBuilder } from '../../recording/run-builder.ts';

/** How long readers of the trace wait. */
const BATCH_MS = 250;
/** The steps that stand for a call of the API's. A readback does not: replay copies the bytes aside. */
const DIRECT_CALLS = ['upload', 'texture', 'wait'] as const;

export class ReplayWriter {
  private readonly builder: RunBuilder;
  private submit = 0;

  constructor(
    private readonly catalog: Catalog,
    run: number,
    devices: readonly Omit<DeviceInfo, 'label'>[],
  ) {
    this.builder = new RunBuilder(catalog, run);
    catalog.trace.write(() => devices.forEach((device) => addDevice(catalog.trace, run, device)));
  }

  write(steps: readonly Issued[]): void {
    for (let next = 0; next < steps.length;) {
      const deadline = performance.now() + BATCH_MS;
      this.catalog.trace.write(() => {
        do this.addStep(steps[next++] as Issued);
        while (next < steps.length && performance.now() < deadline);
        this.builder.save();
      });
    }
  }

  end(durationNs: number): void {
    this.builder.reach(durationNs);
    this.catalog.trace.write(() => this.builder.save());
    summarizeTimeline(this.catalog, this.builder.run);
  }

  private addStep({ kind, works, continues, startNs: timeNs, durationNs }: Issued): void {
    const { builder } = this;
    const { trace, api } = this.catalog;
    const { operation, device, submit, site: ownSite } = (works.at(-1) as Work).command;
    const recorded = findSubmit(trace, RECORDING, submit);
    const site = recorded ? recorded.site : ownSite;
    const role = kind === 'submit' ? kind : DIRECT_CALLS.find((each) => each === operation.kind);
    const name = role && api.calls[role][0];

    const refused = works.find(({ refusal }) => refusal !== null);
    const message = refused?.refusal ?? null;
    const error =
      message === null ? null : builder.addError({ type: 'validation', message, call: name ?? null, timeNs, site });
    const launch = works.find(({ command }) => command.launch !== null)?.command.launch;
    if (error !== null && typeof launch === 'number') linkError(trace, error, launch);
    if (name) builder.addCall({ name, timeNs, durationNs, target: device, result: null, args: null, site, error });
    if (kind === 'submit' && !continues) {
      const call = recorded?.call ?? 0;
      this.submit = builder.addSubmit(
        { device, call, timeNs, durationNs, site, queue: recorded?.queue ?? null },
        launch !== undefined,
      );
    }
    for (const work of works) this.addWork(work, kind === 'submit' ? this.submit : null, durationNs);
  }

  private addWork(
    { command, data, outputs, time, refusal, startNs }: Work,
    submit: number | null,
    tookNs: number,
  ): void {
    const { builder } = this;
    const { operation } = command;
    const verdict: Partial<Command> = refusal === null ? {} : { status: 'refused', reason: refusal };
    // A wait takes its place in the queue's order when it ends.
    const placed = builder.addCommand({
      ...command,
      ...verdict,
      submit,
      startNs: startNs + (operation.kind === 'wait' ? tookNs : 0),
    });
    if (refusal !== null) return;
    if (data && 'offset' in operation) builder.addContents(placed, operation.buffer, operation.offset, data);
    for (const { buffer, offset, bytes } of outputs) builder.addContents(placed, buffer, offset, bytes);
    if (time) builder.setTime(placed, time.startNs, time.durationNs);
  }
}
