/** Printed once the page has loaded. `kernelscope open` takes an exit without it to mean that Electron cannot start. */
export const READY_LINE = 'The Kernelscope window is open.';
