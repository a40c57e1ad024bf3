import { dialog, type BrowserWindow, type DownloadItem, type OpenDialogOptions } from 'electron';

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

/** Blocks, since Electron needs the answer before its event returns. */
export function confirmLosingEdits(window: BrowserWindow): boolean {
  const chosen = dialog.showMessageBoxSync(window, {
    type: 'warning',
    title: 'Unsaved edits',
    message: 'Your latest edits of a shader have not been saved.',
    detail: 'The Edit tab says why, and can save them as a file.',
    buttons: ['Go back', 'Discard them'],
    defaultId: 0,
    cancelId: 0,
  });
  return chosen === 1;
}

/** The page saves text as a download, and is not told how that ends. */
export function superviseSave(window: BrowserWindow, item: DownloadItem): void {
  // Its title would be the address of a blob.
  item.setSaveDialogOptions({ title: 'Save', properties: ['createDirectory', 'showOverwriteConfirmation'] });
  item.once('done', (_event, state) => {
    if (state !== 'interrupted') return;
    void dialog.showMessageBox(window, {
      type: 'error',
      title: 'Not saved',
      message: `${item.getSavePath()} could not be written. Choose another folder.`,
    });
  });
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
