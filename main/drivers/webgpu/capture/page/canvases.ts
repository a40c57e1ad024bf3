import { createOther } from '../install.ts';
import { nowUs, type Recorder } from '../recorder.ts';
import { trackedOf } from '../tracked.ts';

/** A canvas's texture goes into the trace as one that its device made, and each new one ends a frame. */
export function followCanvases(recorder: Recorder, prototype: GPUCanvasContext): void {
  const { getCurrentTexture } = prototype;
  let current: GPUTexture | undefined;
  let isFrameOpen = false;
  const log = recorder.wrap('getCurrentTexture', () => current, createOther);

  prototype.getCurrentTexture = function (this: GPUCanvasContext): GPUTexture {
    const texture = (current = getCurrentTexture.call(this));
    const { device, viewFormats } = this.getConfiguration() ?? {};
    if (trackedOf(texture) || !device) return texture;
    const { width, height, format, usage } = texture;
    log.call(device, { label: 'canvas', size: [width, height], format, usage, viewFormats });
    if (!isFrameOpen) {
      isFrameOpen = true;
      // That runs once the page's callback has returned.
      queueMicrotask(() => {
        isFrameOpen = false;
        recorder.emit({ type: 'frame', timeUs: nowUs() });
      });
    }
    return texture;
  };
}
