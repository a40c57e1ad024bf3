import { UserError } from '../../../shared/errors.ts';
import { installAdvice, installCommand, isRoot, type SystemPackages } from '../system.ts';
import { runInShell } from './run.ts';

/** Installs them when root. Otherwise fails with the one command that does. */
export function installSystemPackages(needs: readonly SystemPackages[]): void {
  if (needs.length === 0) return;
  const names = needs.map((need) => need.description).join('; ');
  const command = installCommand(needs);
  if (!command || !isRoot()) {
    throw new UserError(`System packages are missing (${names}). To get them:\n  ${installAdvice(needs)}`);
  }
  console.log(`Installing ${names}…`);
  runInShell(command, { DEBIAN_FRONTEND: 'noninteractive' });
}
