/** A Dawn device for replay, with its errors and its collector. */
import { create } from 'webgpu';
import { describeDevice, limitsOf } from '../../../host/describe-device.ts';
import { withoutPrints } from '../../../languages/languages.ts';
import { messageOf, UserError } from '../../../../shared/errors.ts';
import type { DeviceInfo } from '../../../../shared/model.ts';
import type { CompileMessage } from '../../../../shared/replay.ts';
import { nameInvisible } from '../../../../shared/stray-character.ts';
import { withExactTimestamps } from '../capture/node/dawn.ts';

/** Whatever the program asked for, timing needs the first and an edited kernel may need the others. */
const ALWAYS_WANTED = ['timestamp-query', 'shader-f16', 'subgroups'];

let gpu: GPU | undefined;

export class ReplayDevice {
  private error: string | undefined;
  private loss: string | undefined;

  private constructor(
    readonly real: GPUDevice,
    readonly info: Omit<DeviceInfo, 'id' | 'label'>,
  ) {
    // With no error scope open, Dawn reports an error during the call that raised it.
    real.addEventListener('uncapturederror', (event) => {
      event.preventDefault();
      this.error ??= event.error.message.trim();
    });
    void real.lost.then(({ message }) => (this.loss = message.trim()));
  }

  /** Takes the adapter's highest limits: programs ask for more than they use, and only what they use has to fit. */
  static async open(features: readonly string[], powerPreference?: GPUPowerPreference): Promise<ReplayDevice> {
    gpu ??= create(withExactTimestamps([]));
    const adapter = await gpu.requestAdapter({ powerPreference });
    if (!adapter) throw new UserError('There is no WebGPU adapter. `kernelscope doctor` says what this machine lacks.');
    const wanted = [...new Set([...features, ...ALWAYS_WANTED])].filter((feature) => adapter.features.has(feature));
    const real = await adapter.requestDevice({
      requiredFeatures: wanted as GPUFeatureName[],
      requiredLimits: limitsOf(adapter),
    });
    return new ReplayDevice(real, describeDevice(adapter, real));
  }

  async waitForQueue(): Promise<void> {
    // A lost device settles its waits one way or the other.
    await this.real.queue.onSubmittedWorkDone().catch((error: unknown) => (this.loss ??= messageOf(error)));
    if (this.loss !== undefined) throw new UserError(`the device was lost: ${this.loss}`);
  }

  /** The first error that `work` raised. */
  attempt(work: () => void): string | undefined {
    const outer = this.error;
    this.error = undefined;
    try {
      work();
      return this.error;
    } catch (error) {
      // Dawn throws for a feature that the device lacks.
      if (error instanceof TypeError) return error.message;
      throw error;
    } finally {
      this.error = outer;
    }
  }

  async compile(code: string): Promise<CompileMessage[]> {
    let module: GPUShaderModule | undefined;
    this.attempt(() => (module = this.real.createShaderModule({ code: withoutPrints(code) })));
    const { messages = [] } = (await module?.getCompilationInfo()) ?? {};
    return messages.map(({ type, message, lineNum, linePos, offset, length }) => {
      const stray = lineNum > 0 ? nameInvisible(code.slice(offset)) : undefined;
      return {
        severity: type,
        message: stray ? `${message}: ${stray}` : message,
        line: lineNum,
        column: linePos,
        length,
      };
    });
  }
}
