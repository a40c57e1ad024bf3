/** Electron's main process: the desktop app, or `electron PACKAGE_ROOT [TRACE]` with a real Node in KERNELSCOPE_NODE. */
import { join } from 'node:path';
import { app } from 'electron';
import { dataFolder, desktopNode, iconFile, installation } from '../host/paths.ts';
import { EngineSupervisor } from '../engine/supervisor.ts';
import { connectBridge } from './bridge.ts';
import { OpenRequests } from './open-requests.ts';
import { PAGE_URL, registerPageScheme, servePage } from './page.ts';
import { READY_LINE } from '../host/ready-line.ts';
import { createWindow } from './window.ts';

async function start(): Promise<void> {
  const requests = new OpenRequests();
  if (requests.handOver()) return app.exit();

  const engine = new EngineSupervisor(
    installation === 'desktop' ? desktopNode : (process.env.KERNELSCOPE_NODE ?? 'node'),
  );
  // A recording in progress gets to finish its trace.
  app.once('will-quit', (event) => {
    event.preventDefault();
    void engine.close().then(() => app.exit());
  });

  await app.whenReady();
  app.dock?.setIcon(iconFile);
  servePage();
  const window = createWindow();
  connectBridge(window, engine, requests.attach(window));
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
