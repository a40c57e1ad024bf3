import type { Command } from 'commander';
import { ensureNativeModules } from '../host/setup/native-modules.ts';
import { ensureWindow } from '../host/setup/window.ts';
import { print } from './output.ts';

export function registerSetup(program: Command): void {
  program
    .command('setup')
    .description('fetch Electron, for the window and its software adapter')
    .action(() => {
      ensureNativeModules();
      ensureWindow();
      print('Kernelscope is set up.');
    });
}
