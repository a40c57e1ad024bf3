/** Reads accelerators, such as `CmdOrCtrl+Shift+C`. */
const IS_MAC = navigator.userAgent.includes('Macintosh');

export function isPressed(keys: string, event: KeyboardEvent): boolean {
  const parts = keys.split('+');
  const key = parts.at(-1) ?? '';
  // Option changes a Mac key's character, and leaves only its place to go by.
  const atPlace = event.altKey && [`Key${key}`, `Digit${key}`].includes(event.code);
  return (
    (atPlace || event.key.toUpperCase() === key) &&
    (IS_MAC ? event.metaKey : event.ctrlKey) === parts.includes('CmdOrCtrl') &&
    event.altKey === parts.includes('Alt') &&
    event.shiftKey === parts.includes('Shift')
  );
}

export function describeKeys(keys: string): string {
  return IS_MAC ? keys.replace('CmdOrCtrl', '⌘').replace('Alt', '⌥') : keys.replace('CmdOrCtrl', 'Ctrl');
}
