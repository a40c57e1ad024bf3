import { BrowserWindow, nativeTheme, screen, session } from 'electron';
import { iconFile, windowPreload } from '../host/paths.ts';
import { readWindowState, saveWindowState } from './window-state.ts';

/** The only one that the page has: it copies tables. */
const PERMISSION = 'clipboard-sanitized-write';

export function createWindow(): BrowserWindow {
  session.defaultSession.setPermissionRequestHandler((_contents, permission, grant) =>
    grant(permission === PERMISSION),
  );
  session.defaultSession.setPermissionCheckHandler((_contents, permission) => permission === PERMISSION);
  // Otherwise Chromium downloads a dictionary.
  session.defaultSession.setSpellCheckerLanguages([]);

  const { width, height, maximized, theme } = readWindowState();
  nativeTheme.themeSource = theme;
  const available = screen.getPrimaryDisplay().workAreaSize;
  const window = new BrowserWindow({
    title: 'Kernelscope',
    icon: iconFile,
    width: Math.min(width, available.width),
    height: Math.min(height, available.height),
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
  if (maximized) window.maximize();
  window.on('close', () => saveWindowState(window));
  window.webContents.on('will-frame-navigate', (event) => event.preventDefault());
  window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  return window;
}
