import type { EditorState } from '@codemirror/state';
import { messageOf } from '../../shared/errors.ts';
import type { ObjectRef, TraceSummary } from '../../shared/model.ts';
import type { ShaderEdit } from '../../shared/replay.ts';
import { call } from '../client/bridge.ts';
import { draftState } from '../source/draft-state.ts';
import { identityOf } from './identity.ts';

/** New code for one shader module of the recording. */
export class Draft {
  readonly module: ObjectRef;
  readonly original: string;
  /** With its cursor and undo history, which thus outlast the editor. */
  state: EditorState;
  /** Each new one scrolls to its line. */
  visit = $state.raw<{ readonly line: number }>();

  constructor(module: ObjectRef, original: string, code: string) {
    this.module = module;
    this.state = $state.raw(draftState(code));
    // The editor's line endings, so that they do not count as a change.
    this.original = this.state.toText(original).toString();
  }

  get code(): string {
    return this.state.doc.toString();
  }

  get isChanged(): boolean {
    return this.code !== this.original;
  }

  /** Goes to the nearest line that reads as this one of `code`, since edits may have moved it. */
  visitLineOf(code: string, line: number): void {
    const text = this.state.toText(code).toString().split('\n')[line - 1];
    const alike = this.code.split('\n').flatMap((other, index) => (other === text ? index + 1 : []));
    this.visit = { line: alike.sort((a, b) => Math.abs(a - line) - Math.abs(b - line))[0] ?? line };
  }
}

/** The drafts of one trace. */
export class Drafts {
  all = $state.raw<readonly Draft[]>([]);
  shown = $state.raw<Draft>();
  /** Why the drafts would not outlast the window. */
  error = $state<string>();
  readonly #trace: string;
  /** With changes that the engine has not stored. */
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- nothing shows it
  readonly #unsaved = new Set<Draft>();
  /** Requests go one at a time, so that an older text never replaces a newer. */
  #requests: Promise<unknown> = Promise.resolve();

  constructor(trace: string) {
    this.#trace = trace;
    this.#send(async () => {
      const stored = await call('listDrafts', { trace });
      const others = stored.filter(({ module }) => !this.all.some((draft) => draft.module.id === module.id));
      this.all = [...others.map(({ module, original, code }) => new Draft(module, original, code)), ...this.all];
      this.shown ??= this.all[0];
    });
  }

  get isSaved(): boolean {
    return this.#unsaved.size === 0;
  }

  get changed(): Draft[] {
    return this.all.filter(({ isChanged }) => isChanged);
  }

  get edits(): ShaderEdit[] {
    return this.changed.map(({ module, code }) => ({ module: module.id, code }));
  }

  /** Starts from `code`, unless the module has changes already. */
  open(module: ObjectRef, original: string, code: string, line: number | null): void {
    const kept = this.changed.find((draft) => draft.module.id === module.id);
    this.shown = kept ?? new Draft(module, original, code);
    if (kept) return;
    if (line !== null) this.shown.visit = { line };
    this.all = [...this.changed, this.shown];
    if (this.shown.isChanged) this.save(this.shown);
  }

  save(draft: Draft): void {
    this.#unsaved.add(draft);
    this.saveAll();
  }

  /** Also those whose last attempt failed. */
  saveAll(): void {
    this.#send(async () => {
      for (const draft of [...this.#unsaved]) {
        const { module, code, isChanged } = draft;
        await call('saveDraft', { trace: this.#trace, module: module.id, code: isChanged ? code : null });
        if (draft.code === code) this.#unsaved.delete(draft);
      }
    });
  }

  #send(request: () => Promise<unknown>): void {
    this.#requests = this.#requests.then(request).then(
      () => (this.error = undefined),
      (error: unknown) => (this.error = messageOf(error)),
    );
  }
}

const byRecording: Record<string, Drafts> = {};

/** Kept while the page lives, so that a look at another trace loses no undo history. */
export function draftsOf(summary: TraceSummary): Drafts {
  return (byRecording[identityOf(summary)] ??= new Drafts(summary.path));
}

/** Those that closing the page would lose. */
export function unsavedDrafts(): Drafts[] {
  return Object.values(byRecording).filter(({ isSaved }) => !isSaved);
}
