/** What the window needs to know before its page has loaded, kept from one start to the next. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { app, nativeTheme, type BrowserWindow } from 'electron';
import { z } from 'zod';
import { THEMES } from '../../shared/commands.ts';

const stored = z.object({ width: z.int(), height: z.int(), maximized: z.boolean(), theme: z.enum(THEMES) });
type WindowState = z.infer<typeof stored>;

const FIRST_STATE: WindowState = { width: 1440, height: 900, maximized: false, theme: 'system' };

function stateFile(): string {
  return join(app.getPath('userData'), 'window.json');
}

export function readWindowState(): WindowState {
  try {
    return stored.parse(JSON.parse(readFileSync(stateFile(), 'utf8')));
  } catch {
    return FIRST_STATE;
  }
}

export function saveWindowState(window: BrowserWindow): void {
  const { width, height } = window.getNormalBounds();
  const state: WindowState = { width, height, maximized: window.isMaximized(), theme: nativeTheme.themeSource };
  try {
    writeFileSync(stateFile(), JSON.stringify(state));
  } catch {
    // A read-only home folder is no reason not to close.
  }
}
