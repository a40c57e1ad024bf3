import * as all from './all.ts';
import type { ApiDriver, BackendDriver, Driver } from './driver.ts';

export type Named<Part> = Part & Pick<Driver, 'name'>;

const DRIVERS = (Object.values(all) as Driver[]).sort((a, b) => (a.name < b.name ? -1 : 1));

export const APIS: readonly Named<ApiDriver>[] = DRIVERS.flatMap(({ name, api }) => (api ? { name, ...api } : []));

export const SCREEN = DRIVERS.find(({ screen }) => screen)?.screen;

/** An API's own come first, since the first that can do a job is the default for it. */
export const BACKENDS: readonly Named<BackendDriver>[] = DRIVERS.flatMap(({ name, backend }) =>
  backend ? { name, ...backend } : [],
).sort((a, b) => Number(a.runs === 'any') - Number(b.runs === 'any'));
