import { Menu, type MenuItemConstructorOptions as Item } from 'electron';
import type { HostEvent } from '../../shared/api.ts';
import { COMMANDS, MENUS, type CommandId, type MenuState, type MenuTitle } from '../../shared/commands.ts';

const SEPARATOR: Item = { type: 'separator' };

export function installMenu({ enabled, theme, recent }: MenuState, send: (event: HostEvent) => void): void {
  const isMac = process.platform === 'darwin';
  const recentTraces: Item = {
    id: 'recent',
    label: 'Open recent',
    enabled: recent.length > 0,
    // A single & would mark a mnemonic.
    submenu: recent.map((path) => ({ label: path.replaceAll('&', '&&'), click: () => send({ type: 'open', path }) })),
  };

  function itemsOf(id: CommandId): Item[] {
    const item: Item = {
      id,
      label: COMMANDS[id].label,
      enabled: enabled.includes(id),
      accelerator: COMMANDS[id].keys,
      // The page takes the keys itself.
      registerAccelerator: false,
      click: () => send({ type: 'command', id }),
      ...(id.startsWith('theme-') && { type: 'radio', checked: id === `theme-${theme}` }),
    };
    return id === 'open' ? [item, recentTraces] : [item];
  }

  function menu(title: MenuTitle, ...ownGroups: Item[][]): Item {
    const groups = [...MENUS[title].map((ids) => ids.flatMap(itemsOf)), ...ownGroups];
    return { label: `&${title}`, submenu: groups.flatMap((items) => [SEPARATOR, ...items]).slice(1) };
  }

  const template: Item[] = [
    menu('File', [{ role: isMac ? 'close' : 'quit' }]),
    { role: 'editMenu' },
    menu('View', [{ role: 'reload' }], [{ role: 'zoomIn' }, { role: 'zoomOut' }, { role: 'resetZoom' }]),
    menu('Run'),
    menu('Help', [{ role: 'toggleDevTools' }]),
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(isMac ? [{ role: 'appMenu' }, ...template] : template));
}
