/** A page's console call as text, from what DevTools tells of its arguments. */

interface Preview {
  readonly subtype?: string;
  readonly description?: string;
  readonly overflow: boolean;
  readonly properties: readonly { readonly name: string; readonly type: string; readonly value?: string }[];
  readonly entries?: readonly { readonly key?: Preview; readonly value: Preview }[];
  readonly type: string;
}

export interface RemoteValue {
  readonly value?: unknown;
  readonly subtype?: string;
  readonly description?: string;
  readonly preview?: Preview;
}

/** Their descriptions say all there is to say. */
const DESCRIBED = ['error', 'date', 'regexp', 'node'];

function showPreview({ type, subtype = '', description = '', overflow, properties, entries }: Preview): string {
  if (type === 'string') return JSON.stringify(description);
  if (type !== 'object' || subtype === 'null' || DESCRIBED.includes(subtype)) return description;
  const isList = subtype === 'array' || subtype === 'typedarray';
  const items =
    entries?.map(({ key, value }) => `${key ? `${showPreview(key)} => ` : ''}${showPreview(value)}`) ??
    properties.flatMap(({ name, type: kind, value }) => {
      const text = kind === 'string' ? JSON.stringify(value) : value || kind;
      if (isList && /^\d+$/.test(name)) return text;
      return subtype === 'typedarray' ? [] : `${name}: ${text}`;
    });
  const body = [...items, ...(overflow ? ['…'] : [])].join(', ');
  const name = /^(Object|Array\(\d+\))$/.test(description) ? '' : `${description} `;
  return name + (isList ? `[${body}]` : `{${body}}`);
}

function show({ value, subtype = '', description, preview }: RemoteValue): string {
  return preview && !DESCRIBED.includes(subtype) ? showPreview(preview) : (description ?? String(value));
}

/** The browser has already converted the arguments of `%d`, `%i` and `%f`. */
export function consoleText(args: readonly RemoteValue[]): string {
  const [first, ...rest] = args;
  if (typeof first?.value !== 'string' || rest.length === 0) return args.map(show).join(' ');
  const head = first.value.replace(/%[%sdifoOc]/g, (specifier) => {
    if (specifier === '%%') return '%';
    const next = rest.shift();
    return !next ? specifier : specifier === '%c' ? '' : show(next);
  });
  return [head, ...rest.map(show)].join(' ');
}
