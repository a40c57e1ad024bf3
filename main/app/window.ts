import { BrowserWindow, nativeTheme, screen, session } from 'electron';
import { iconFile, windowPreload } from '../engine/paths.ts';

export function createWindow(): BrowserWindow {
  session.defaultSession.setPermissionRequestHandler((_contents, _permission, grant) => grant(false));
  session.defaultSession.setPermissionCheckHandler(() => false);
  // Otherwise Chromium downloads a dictionary.
  session.defaultSession.setSpellCheckerLanguages([]);

  const available = screen.getPrimaryDisplay().workAreaSize;
  const window = new BrowserWindow({
    title: 'Kernelscope',
    icon: iconFile,
    width: Math.min(1440, available.width),
    height: Math.min(900, available.height),
    minWidth: 900,
    minHeight: 600,
    // The page's own, so that the window does not flash before it loads.
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#16191f' : '#f4f5f7',
    webPreferences: {
      preload: windowPreload,
      contextIsolation: true,
      sandbox: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });
  window.webContents.on('will-frame-navigate', (event) => event.preventDefault());
  window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  return window;
}
