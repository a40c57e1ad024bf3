/** The IPC channels between the preload and the main process. */
export const CHANNELS = {
  call: 'kernelscope:call',
  event: 'kernelscope:event',
  initialTrace: 'kernelscope:initial-trace',
  pickTrace: 'kernelscope:pick-trace',
  pickFolder: 'kernelscope:pick-folder',
  pickOutput: 'kernelscope:pick-output',
  setMenus: 'kernelscope:set-menus',
} as const;
