// eslint-disable-next-line no-control-regex -- a terminal's codes begin with ESC
const CODE_OR_RETURN = /(\r|\u001b\[[0-9;?]*[A-Za-z])/;

/** A progress bar goes back to the start of its line, and writes over what was there. */
function shownLine(line: string): string {
  let [shown, column] = ['', 0];
  for (const [index, part] of line.split(CODE_OR_RETURN).entries()) {
    const code = part.slice(2);
    if (index % 2 === 0) {
      shown = shown.slice(0, column).padEnd(column) + part + shown.slice(column + part.length);
      column += part.length;
    } else if (part === '\r' || /^[01]?G$/.test(code)) column = 0;
    else if (/^0?K$/.test(code)) shown = shown.slice(0, column);
    else if (code === '2K') shown = '';
  }
  return shown.trimEnd();
}

/** Output as a terminal would leave it, without its colours. */
export function terminalText(output: string): string {
  return output.split('\n').map(shownLine).join('\n');
}
