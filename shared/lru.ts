/** A cache of at most twice `size` entries that keeps the recently used ones. */
export class Lru<Key, Value> {
  // Two generations cost one map operation a hit, where reordering one map would cost three.
  private young = new Map<Key, Value>();
  private old = new Map<Key, Value>();

  constructor(private readonly size: number) {}

  get(key: Key, compute: () => Value): Value {
    let value = this.young.get(key);
    if (value === undefined) this.set(key, (value = this.old.get(key) ?? compute()));
    return value;
  }

  set(key: Key, value: Value): void {
    if (this.young.size >= this.size) [this.old, this.young] = [this.young, new Map()];
    this.young.set(key, value);
  }

  delete(key: Key): void {
    this.young.delete(key);
    this.old.delete(key);
  }
}
