/** SQLite checks its own structure, but not what a value holds. `explainError` adds the trace's name to this. */
export class DamagedValue extends Error {}

export function parseStored(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new DamagedValue('a stored value is not JSON', { cause: error });
  }
}
