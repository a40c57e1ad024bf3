/** Apart from driver.ts, since the recorder names its streams with it and must bundle nothing else of that. */
export const DRIVER_NAME = 'webgpu';
