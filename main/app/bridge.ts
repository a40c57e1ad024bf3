/** The main process's end of the preload's `Bridge`. */
import { ipcMain, nativeTheme, type BrowserWindow } from 'electron';
import type { EngineEvent, HostEvent } from '../../shared/api.ts';
import type { MenuState } from '../../shared/commands.ts';
import type { EngineSupervisor } from '../engine/supervisor.ts';
import { CHANNELS } from './channels.ts';
import { pickFolder, pickOutput, pickTrace } from './dialogs.ts';
import { installMenu } from './menu.ts';
import { PAGE_ORIGIN } from './page.ts';

export function sendEvent(window: BrowserWindow, event: EngineEvent | HostEvent): void {
  if (!window.isDestroyed()) window.webContents.send(CHANNELS.event, event);
}

export function connectBridge(window: BrowserWindow, engine: EngineSupervisor, initialTrace: string | null): void {
  // The engine runs shell commands, so nothing but our own page may reach it.
  function handle(channel: string, answer: (...values: unknown[]) => unknown): void {
    ipcMain.handle(channel, ({ senderFrame }, ...values) => {
      if (senderFrame !== window.webContents.mainFrame || senderFrame.origin !== PAGE_ORIGIN) {
        throw new Error("Only Kernelscope's own page may call the engine.");
      }
      return answer(...values);
    });
  }

  function setMenus(state: MenuState): void {
    nativeTheme.themeSource = state.theme;
    installMenu(state, (event) => sendEvent(window, event));
  }

  setMenus({ enabled: [], theme: nativeTheme.themeSource, recent: [] });
  handle(CHANNELS.setMenus, (state) => setMenus(state as MenuState));
  handle(CHANNELS.call, (method, request) => engine.call(String(method), request));
  handle(CHANNELS.initialTrace, () => initialTrace);
  handle(CHANNELS.pickTrace, () => pickTrace(window));
  handle(CHANNELS.pickFolder, () => pickFolder(window));
  handle(CHANNELS.pickOutput, (suggested) => pickOutput(window, String(suggested)));
  engine.subscribe((event) => sendEvent(window, event));
}
