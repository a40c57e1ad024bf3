import type { HandlerKit, Handlers } from '../handlers.ts';
import { fixTrace } from './fix.ts';

export function fixHandlers(kit: HandlerKit): Handlers<'fix'> {
  return { fix: kit.job('fix', fixTrace) };
}
