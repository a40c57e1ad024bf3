/** The app's menus and shortcuts. The page carries them out, so they are the same in the window and in a browser. */

export const THEMES = ['system', 'light', 'dark'] as const;
export type Theme = (typeof THEMES)[number];

export interface Command {
  readonly label: string;
  /** As Electron spells an accelerator. None is one that browsers keep for themselves. */
  readonly keys?: string;
}

const commands = {
  open: { label: 'Open…', keys: 'CmdOrCtrl+O' },
  record: { label: 'Record…', keys: 'Alt+N' },
  export: { label: 'Export…', keys: 'CmdOrCtrl+E' },
  close: { label: 'Close trace', keys: 'Alt+W' },
  back: { label: 'Back', keys: 'CmdOrCtrl+[' },
  forward: { label: 'Forward', keys: 'CmdOrCtrl+]' },
  find: { label: 'Filter', keys: 'CmdOrCtrl+F' },
  'view-timeline': { label: 'Timeline', keys: 'Alt+1' },
  'view-buffers': { label: 'Buffers', keys: 'Alt+2' },
  'view-findings': { label: 'Findings', keys: 'Alt+3' },
  'view-profile': { label: 'Profile', keys: 'Alt+4' },
  'view-barriers': { label: 'Barriers', keys: 'Alt+5' },
  'view-debug': { label: 'Debug', keys: 'Alt+6' },
  'view-compare': { label: 'Compare', keys: 'Alt+7' },
  'view-runs': { label: 'Runs', keys: 'Alt+8' },
  'theme-system': { label: 'System theme' },
  'theme-light': { label: 'Light theme' },
  'theme-dark': { label: 'Dark theme' },
  check: { label: 'Check again', keys: 'Alt+K' },
  'compare-sync': { label: 'Compare sync against no-sync', keys: 'Alt+S' },
  profile: { label: 'Profile kernels', keys: 'Alt+P' },
  cancel: { label: 'Cancel running jobs', keys: 'CmdOrCtrl+.' },
  shortcuts: { label: 'Keyboard shortcuts', keys: 'F1' },
} as const;

export type CommandId = keyof typeof commands;
export const COMMANDS: Readonly<Record<CommandId, Command>> = commands;
export const COMMAND_IDS = Object.keys(commands) as readonly CommandId[];

export type MenuTitle = 'File' | 'View' | 'Run' | 'Help';

/** Each menu's groups. */
export const MENUS: Readonly<Record<MenuTitle, readonly (readonly CommandId[])[]>> = {
  File: [['open'], ['record', 'export'], ['close']],
  View: [
    ['back', 'forward'],
    COMMAND_IDS.filter((id) => id.startsWith('view-')),
    ['find'],
    THEMES.map((id) => `theme-${id}` as const),
  ],
  Run: [['check', 'compare-sync', 'profile'], ['cancel']],
  Help: [['shortcuts']],
};

/** What the page tells the window's menus. */
export interface MenuState {
  readonly enabled: readonly CommandId[];
  readonly theme: Theme;
  /** Paths of traces. */
  readonly recent: readonly string[];
}
