import type { Request } from '../../shared/api.ts';
import { Job } from '../client/job.svelte.ts';

export const WATCH_REACHES = { thread: 'this thread', workgroup: 'its workgroup', launch: 'the whole launch' } as const;

/** What the user watches. It outlasts the choice of a thread, since a value leads to its thread. */
export class WatchForm {
  expression = $state('');
  condition = $state('');
  reach = $state<keyof typeof WATCH_REACHES>('thread');
  asked = $state.raw<{ readonly request: Request<'watch'>; readonly job: Job<'watch'> }>();

  start(request: Request<'watch'>): void {
    this.stop();
    this.asked = { request, job: new Job('Watch', 'watch', request) };
  }

  stop(): void {
    void this.asked?.job.stop();
  }
}
