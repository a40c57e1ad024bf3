/** The files that the system asks the app to open: by argument, through a second instance, or by macOS's event. */
import { resolve } from 'node:path';
import { app, type BrowserWindow } from 'electron';
import { installation } from '../host/paths.ts';
import { sendEvent } from './bridge.ts';

function fileArgument(): string | null {
  const words = process.argv.slice(1).filter((argument) => !argument.startsWith('-'));
  // A bare Electron is given the package's folder first.
  const file = words[installation === 'desktop' ? 0 : 1];
  return file ? resolve(file) : null;
}

/** Made before Electron is ready, because macOS names the double-clicked file that early. */
export class OpenRequests {
  #waiting = fileArgument();
  #window: BrowserWindow | undefined;

  constructor() {
    app.on('open-file', (event, path) => {
      event.preventDefault();
      this.#open(path);
    });
    app.on('second-instance', (_event, _argv, _folder, data) => this.#open((data as { file: string | null }).file));
  }

  /** Passes the request to a desktop app that is already running. From npm, each command has a window of its own. */
  handOver(): boolean {
    return installation === 'desktop' && !app.requestSingleInstanceLock({ file: this.#waiting });
  }

  /** Returns the file to start with. Later ones go to the page once it listens. */
  attach(window: BrowserWindow): string | null {
    const first = this.#waiting;
    this.#waiting = null;
    window.webContents.once('did-finish-load', () => {
      this.#window = window;
      if (this.#waiting) this.#open(this.#waiting);
    });
    return first;
  }

  #open(path: string | null): void {
    const window = this.#window;
    if (!window || window.isDestroyed()) {
      this.#waiting = path ?? this.#waiting;
      return;
    }
    if (path) sendEvent(window, { type: 'open', path });
    if (window.isMinimized()) window.restore();
    window.focus();
  }
}
