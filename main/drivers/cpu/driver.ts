import type { Driver } from '../driver.ts';

export const cpu: Driver = {
  name: 'cpu',
  backend: {
    runs: 'any',
    timesLaunches: false,
    dropsBarriers: true,
    choosesSchedule: true,
    takesAliasRules: true,
    hasMathModes: false,
    generates: null,
    caveat: null,
    create: async (catalog, settings, tick) => new (await import('./backend.ts')).CpuBackend(catalog, settings, tick),
  },
};
