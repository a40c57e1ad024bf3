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
      { name: 'Traces and pipeline tests', extensions: ['ktrace', 'test'] },
      { name: 'All files', extensions: ['*'] },
    ],
  });
}

export function pickFolder(window: BrowserWindow): Promise<string | null> {
  return pick(window, { title: 'Choose the working folder', properties: ['openDirectory'] });
}

/** The dialog asks before it gives a file that exists. */
export async function pickOutput(window: BrowserWindow, defaultPath: string): Promise<string | null> {
  const { canceled, filePath } = await dialog.showSaveDialog(window, {
    title: 'Export',
    defaultPath,
    properties: ['createDirectory', 'showOverwriteConfirmation'],
  });
  return canceled ? null : filePath;
}
