import { dialog, type BrowserWindow, type OpenDialogOptions } from 'electron';

async function pick(window: BrowserWindow, options: OpenDialogOptions): Promise<string | null> {
  const { filePaths } = await dialog.showOpenDialog(window, options);
  return filePaths[0] ?? null;
}

export function pickTrace(window: BrowserWindow): Promise<string | null> {
  return pick(window, {
    title: 'Open a trace',
    properties: ['openFile'],
    filters: [
      { name: 'Kernelscope traces', extensions: ['ktrace'] },
      { name: 'All files', extensions: ['*'] },
    ],
  });
}

export function pickFolder(window: BrowserWindow): Promise<string | null> {
  return pick(window, { title: 'Choose the working folder', properties: ['openDirectory'] });
}
