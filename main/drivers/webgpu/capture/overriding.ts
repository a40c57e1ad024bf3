/** The program's descriptor with some members replaced. Spreading would lose a class's getters. */
export function overriding<T extends object>(descriptor: T, members: Partial<T>): T {
  return new Proxy(members as T, {
    get: (_, key) => Reflect.get(Object.hasOwn(members, key) ? members : descriptor, key),
    has: (_, key) => key in members || key in descriptor,
    getPrototypeOf: () => descriptor,
  });
}
