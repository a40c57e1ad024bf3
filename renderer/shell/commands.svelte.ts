/** Which commands can run now. A component offers its own for as long as it is mounted. */
import { onMount } from 'svelte';
import type { CommandId } from '../../shared/commands.ts';

/** False for a command that cannot run at present. */
export type Actions = Partial<Record<CommandId, (() => unknown) | false>>;

let offers = $state.raw<readonly (() => Actions)[]>([]);

export function offerCommands(actions: () => Actions): void {
  onMount(() => {
    offers = [...offers, actions];
    return () => (offers = offers.filter((offer) => offer !== actions));
  });
}

export function actionOf(id: CommandId): (() => unknown) | undefined {
  return offers.map((offer) => offer()[id]).findLast(Boolean) || undefined;
}
