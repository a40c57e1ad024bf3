/**
 * The engine words its advice for the terminal, and traces store some of it. This rewords it for the app, whose
 * controls stand for the options. Whole phrases are matched, so that a user's own `--force` stays as it is.
 */
const REWORDINGS: readonly (readonly [terminal: string | RegExp, app: string])[] = [
  ['pass --force to replace it', 'tick “Replace it if it exists”'],
  [/(?<=(?:a scalar|another) type) with --as/g, ' under “Decode as”'],
  ['Run `kernelscope profile` first, or name a buffer with --buffer', 'Make one in the Profile view'],
  [', which `profile --stored --json` lists', ''],
  [' (`--full`)', ''],
  ['which `--full` gives', 'which a full check in Findings gives'],
  ['A higher `--work-limit`', 'The command line'],
  [' (`--work-limit` allows more)', ' (the command line can allow more)'],
  ['`--sync each` finds which, and `--timeout` waits longer', 'a replay with a sync after each launch finds which'],
  ['Use `--sync none` with', 'Choose'],
  [/(?<=\. )`--backend (\w+)`/g, 'The $1 backend'],
  [/`--backend (\w+)`/g, 'the $1 backend'],
  [/(?<=a run with )`--(sync|alias) (\w+)`/g, '$1 $2'],
  [/(?<=a run with )`--set`/g, 'changed constants'],
  [' `--shader` also takes SPIR-V.', ''],
  [/(?<=To record a script, use )`record -- /g, '`'],
  [/(?<=\. )`(?:kernelscope )?check`(?= looks for)/g, 'The Findings view'],
  [/`check`(?= names them| explains)/g, 'the Findings view'],
  [
    '`info`, the timeline, `export` for Perfetto and `profile TRACE OTHER_TRACE` show',
    'The timeline, its export and “Beside another recording…” in Profile show',
  ],
  [/`compare`(?= tells)/g, 'the Compare view'],
];

export function inAppWords(text: string): string {
  return REWORDINGS.reduce((worded, [terminal, app]) => worded.replaceAll(terminal, app), text);
}

/** Text and code by turns. */
export function proseParts(text: string): string[] {
  return inAppWords(text).split(/`([^`]+)`/);
}

/** For a tooltip, which cannot set code apart. */
export function plainProse(text: string): string {
  return proseParts(text).join('');
}
