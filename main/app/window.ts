import { BrowserWindow, nativeTheme, screen, session } from 'electron';
import { iconFile, windowPreload } from '../host/paths.ts';
import { confirmLosingEdits, superviseSave } from './dialogs.ts';
import { readWindowState, saveWindowState } from './window-state.ts';

/** The only one that the page has: it copies tables. */
const PERMISSION = 'clipboard-sanitized-write';
/** A page that dies again this soon after it came back would do so for ever. */
const CRASH_PAUSE_MS = 10_000;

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
  // Preventing this event lets the page go.
  window.webContents.on('will-prevent-unload', (event) => confirmLosingEdits(window) && event.preventDefault());
  session.defaultSession.on('will-download', (_event, item) => superviseSave(window, item));
  let crashedAt = -Infinity;
  window.webContents.on('render-process-gone', () => {
    // Reloading within this event crashes Electron itself.
    if (performance.now() - crashedAt > CRASH_PAUSE_MS) setImmediate(() => window.isDestroyed() || window.reload());
    crashedAt = performance.now();
  });
  window.webContents.on('will-frame-navigate', (event) => event.preventDefault());
  window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  return window;
}
