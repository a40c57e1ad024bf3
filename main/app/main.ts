/** Electron's main process: `electron PACKAGE_ROOT [TRACE]`, with the path of a real Node in KERNELSCOPE_NODE. */
import { join, resolve } from 'node:path';
import { app } from 'electron';
import { dataFolder, iconFile } from '../engine/paths.ts';
import { EngineSupervisor } from '../engine/supervisor.ts';
import { connectBridge, sendEvent } from './bridge.ts';
import { pickTrace } from './dialogs.ts';
import { installMenu } from './menu.ts';
import { PAGE_URL, registerPageScheme, servePage } from './page.ts';
import { READY_LINE } from './ready-line.ts';
import { createWindow } from './window.ts';

function traceArgument(): string | null {
  const [, trace] = process.argv.slice(1).filter((argument) => !argument.startsWith('-'));
  return trace ? resolve(trace) : null;
}

async function start(): Promise<void> {
  const engine = new EngineSupervisor(process.env.KERNELSCOPE_NODE ?? 'node');
  // A recording in progress gets to finish its trace.
  app.once('will-quit', (event) => {
    event.preventDefault();
    void engine.close().then(() => app.exit());
  });

  await app.whenReady();
  app.dock?.setIcon(iconFile);
  servePage();
  const window = createWindow();
  connectBridge(window, engine, traceArgument());
  installMenu(async () => {
    const path = await pickTrace(window);
    if (path) sendEvent(window, { type: 'open', path });
  });
  app.on('open-file', (event, path) => {
    event.preventDefault();
    sendEvent(window, { type: 'open', path });
  });
  window.webContents.once('did-finish-load', () => console.log(READY_LINE));
  // Rejects also when the user reloads or closes the window early. Electron logs the real failures.
  window.loadURL(PAGE_URL).catch(() => undefined);
}

app.setName('Kernelscope');
app.setPath('userData', join(dataFolder(), 'window'));
registerPageScheme();
// Not awaited: Electron becomes ready only after this module has finished.
start().catch((error: unknown) => {
  console.error(error);
  app.exit(1);
});
