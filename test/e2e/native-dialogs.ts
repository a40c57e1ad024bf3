/** Types into the system's own dialogs, which Playwright cannot see, through the X server of the tests' display. */
import { expect } from '@playwright/test';
import koffi from 'koffi';

const KEYSYMS = { Enter: 0xff0d, Escape: 0xff1b, Tab: 0xff09, Control: 0xffe3, Shift: 0xffe1, Alt: 0xffe9 };
type Key = keyof typeof KEYSYMS;
const REVERT_TO_PARENT = 2;
/** In 32-bit words, of a 64-bit `XWindowAttributes`. */
const [ATTRIBUTES_SIZE, MAP_STATE] = [34, 23];
const IS_VIEWABLE = 2;

export interface NativeDialogs {
  /** Waits for the dialog with this title, presses the keys, and waits for it to go. */
  press(title: string, ...keys: Key[]): Promise<void>;
  /** In a save dialog, by its Save button: Electron's has no default for Enter. */
  choose(title: string, path: string): Promise<void>;
  close(): void;
}

export function nativeDialogs(): NativeDialogs {
  const x11 = koffi.load('libX11.so.6');
  const queryTree = x11.func(
    'int XQueryTree(void *, ulong, _Out_ ulong *, _Out_ ulong *, _Out_ void **, _Out_ uint *)',
  );
  const fetchName = x11.func('int XFetchName(void *, ulong, _Out_ char **)');
  const getAttributes = x11.func('int XGetWindowAttributes(void *, ulong, void *)');
  const setFocus = x11.func('int XSetInputFocus(void *, ulong, int, ulong)');
  const codeOf = x11.func('uint8_t XKeysymToKeycode(void *, ulong)');
  const keysymOf = x11.func('ulong XKeycodeToKeysym(void *, uint8_t, int)');
  const grab = x11.func('int XGrabServer(void *)');
  const ungrab = x11.func('int XUngrabServer(void *)');
  const sync = x11.func('int XSync(void *, int)');
  const fakeKey = koffi.load('libXtst.so.6').func('int XTestFakeKeyEvent(void *, uint, int, ulong)');
  const display = x11.func('void *XOpenDisplay(const char *)')(null);
  const root = x11.func('ulong XDefaultRootWindow(void *)')(display);

  /** Under a grab, since Xlib ends the process if a window goes while it is asked about. */
  function focus(title: string): boolean {
    grab(display);
    const [children, count] = [[null], [0]];
    queryTree(display, root, [0], [0], children, count);
    const windows: number[] = [...koffi.decode(children[0], 'ulong', count[0])];
    const found = windows.find((window) => {
      const [name, attributes] = [[null], new Int32Array(ATTRIBUTES_SIZE)];
      fetchName(display, window, name);
      getAttributes(display, window, attributes);
      return name[0] === title && attributes[MAP_STATE] === IS_VIEWABLE;
    });
    // No window manager is there to do it.
    if (found) setFocus(display, found, REVERT_TO_PARENT, 0);
    ungrab(display);
    sync(display, 0);
    return found !== undefined;
  }

  function chord(...keysyms: number[]): void {
    const codes = keysyms.map((keysym) => codeOf(display, keysym));
    for (const code of codes) fakeKey(display, code, 1, 0);
    for (const code of codes.toReversed()) fakeKey(display, code, 0, 0);
    sync(display, 0);
  }

  function type(text: string): void {
    for (const keysym of Buffer.from(text, 'latin1')) {
      const isShifted = keysymOf(display, codeOf(display, keysym), 0) !== keysym;
      chord(...(isShifted ? [KEYSYMS.Shift] : []), keysym);
    }
  }

  async function answer(title: string, chords: readonly number[][], text?: string): Promise<void> {
    await expect.poll(() => focus(title), { message: `the dialog "${title}" opens` }).toBe(true);
    if (text !== undefined) {
      chord(KEYSYMS.Control, 'a'.charCodeAt(0));
      type(text);
    }
    // A file chooser may ignore Save while it looks the name up.
    await expect(async () => {
      if (focus(title)) for (const keysyms of chords) chord(...keysyms);
      await expect.poll(() => focus(title), { message: `the dialog "${title}" closes`, timeout: 1000 }).toBe(false);
    }).toPass();
  }

  return {
    press: (title, ...keys) =>
      answer(
        title,
        keys.map((key) => [KEYSYMS[key]]),
      ),
    choose: (title, path) => answer(title, [[KEYSYMS.Alt, 's'.charCodeAt(0)]], path),
    close: () => void x11.func('int XCloseDisplay(void *)')(display),
  };
}
