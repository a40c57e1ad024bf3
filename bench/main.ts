/** `npm run bench [SECTION...]`. Every figure that has a target is a ratio of two measurements from this run. */
import { availableParallelism, cpus } from 'node:os';
import { describeAdapter } from '../shared/format.ts';
import { knownBounds } from './bounds.ts';
import { checkOnCores } from './cores.ts';
import { countsAgainstCounters } from './cuda/counters.ts';
import { cudaAgainstVulkan } from './cuda/cuda.ts';
import { generatedAgainstHandWritten } from './cuda/twins.ts';
import { pytorchRecording, taichiOnBoth } from './cupti/cupti.ts';
import { fixAtFullSize, fixGain } from './fix.ts';
import { growth } from './growth.ts';
import { runRecorded } from './harness.ts';
import { largeBuffer } from './large-buffer.ts';
import { profileAccuracy } from './profile.ts';
import { raceChecking } from './races/races.ts';
import { recordingMemory, recordingOverhead } from './recording.ts';
import { replaySpeed } from './replay.ts';
import { screening, screeningLibrary } from './screen/screen.ts';
import { everyCommandAndView } from './scale/everything.ts';
import { longTraces } from './scale/scale.ts';
import { startUp } from './start-up.ts';
import { vulkanRecording } from './vulkan/recording.ts';

const SECTIONS: Readonly<Record<string, () => void | Promise<void>>> = {
  recording: recordingOverhead,
  memory: recordingMemory,
  replay: replaySpeed,
  profile: profileAccuracy,
  scale: longTraces,
  everything: everyCommandAndView,
  buffer: largeBuffer,
  races: raceChecking,
  cores: checkOnCores,
  screen: screening,
  network: screeningLibrary,
  cuda: cudaAgainstVulkan,
  generated: generatedAgainstHandWritten,
  bounds: knownBounds,
  counters: countsAgainstCounters,
  pytorch: pytorchRecording,
  taichi: taichiOnBoth,
  fix: fixGain,
  mend: fixAtFullSize,
  growth,
  start: startUp,
  vulkan: vulkanRecording,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);
const unknown = chosen.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown) {
  console.error(`There is no section "${unknown}". There are ${Object.keys(SECTIONS).join(', ')}.`);
  process.exit(2);
}

const { devices } = runRecorded(['tiny-launches.mjs', 1, 'one-pass', 1]).run;
console.log(`Adapter: ${devices.map(({ adapter }) => describeAdapter(adapter)).join('; ')}`);
console.log(`Host: ${cpus()[0]?.model}, ${availableParallelism()} cores, Node ${process.versions.node}`);
for (const name of chosen) await SECTIONS[name]?.();
