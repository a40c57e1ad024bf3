/** A URL's user name, password, query and fragment often hold credentials, and traces are made to be passed on. */

/** A browser escapes these delimiters everywhere in a URL, so they end one. */
const URL_IN_TEXT = /:\/\/[^\s"<>]*/g;
/** One letter is a drive's. */
const SCHEME = /^[a-z][a-z\d+.-]+:/i;

/** A data URL is the script itself, so only its type stays. */
function bareUrl(url: string): string {
  return url.replace(/^data:/i.test(url) ? /[,;].*/s : /[?#].*/s, '').replace(/:\/\/[^/]*@/, '://');
}

export function textWithoutUrlSecrets(text: string): string {
  return text.replace(URL_IN_TEXT, bareUrl);
}

/** For `JSON.parse` and `JSON.stringify`. A shader's code stays as it ran, and a path may hold a `?` or a `#`. */
export function dropUrlSecrets(key: string, value: unknown): unknown {
  if (typeof value !== 'string' || key === 'code') return value;
  return key === 'file' && SCHEME.test(value) ? bareUrl(value) : textWithoutUrlSecrets(value);
}

/** Whether this JSON needs `dropUrlSecrets`, with which parsing takes several times as long. */
export function mayHoldUrl(json: string): boolean {
  return /:\/\/|"file":"[^/]/.test(json);
}

export function withoutUrlSecrets<T extends object>(data: T): T {
  return JSON.parse(JSON.stringify(data, dropUrlSecrets)) as T;
}
