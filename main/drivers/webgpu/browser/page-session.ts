/** Puts the recorder into every page, iframe and worker of a browser, and carries what it sends to the spool. */
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../../../shared/errors.ts';
import { DRIVER_NAME } from '../name.ts';
import { spoolSink, spoolNames } from '../../../recording/spool.ts';
import { SCRIPT_NAME, type PageSettings } from '../capture/page/settings.ts';
import type { CaptureOptions } from '../capture/protocol.ts';
import { pageCapture } from '../../../host/paths.ts';
import { consoleText, type RemoteValue } from './console-text.ts';
import type { DevTools } from './devtools.ts';
import { PageStream } from './page-stream.ts';

/** A page that is stuck in a loop never answers. */
const FINISH_TIMEOUT_MS = 10_000;
const AUTO_ATTACH = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };
/** The browser attaches these itself. Through a page as well, they would be heard twice. */
const BROWSER_WIDE = ['service_worker', 'shared_worker'];
const AUTO_ATTACH_CHILDREN = { ...AUTO_ATTACH, filter: [...BROWSER_WIDE.map((type) => ({ type, exclude: true })), {}] };

interface Attached {
  readonly sessionId: string;
  readonly targetInfo: { readonly type: string };
}

interface Dialog {
  readonly type: string;
  readonly message: string;
}

export interface PageListener {
  output(stream: 'stdout' | 'stderr', text: string): void;
  /** Every tab has been closed, or one has crashed. */
  ended(hasCrashed: boolean): void;
}

export class PageSession {
  private readonly settings: PageSettings;
  private readonly script: string;
  private readonly streams = new Map<string, PageStream>();
  private readonly tabs = new Map<string, Promise<unknown>>();
  /** By session. A page stands still until its dialog is answered. */
  private readonly dialogs = new Map<string, Dialog>();
  private count = 0;

  constructor(
    private readonly devTools: DevTools,
    private readonly spool: string,
    options: CaptureOptions,
    private readonly listener: PageListener,
    /** Whether no one is there to answer a dialog. */
    private isUnattended: boolean,
  ) {
    const name = (): string => `k${randomBytes(12).toString('hex')}`;
    this.settings = { ...options, binding: name(), finisher: name() };
    this.script = `((settings) => {\n${readFileSync(pageCapture, 'utf8')}\n})(${JSON.stringify(this.settings)});\n//# sourceURL=${SCRIPT_NAME}`;

    devTools.on<Attached>('Target.attachedToTarget', (attached) => this.attach(attached));
    devTools.on<Attached>('Target.detachedFromTarget', ({ sessionId }) => {
      this.forget(sessionId);
      if (this.tabs.delete(sessionId) && this.tabs.size === 0) listener.ended(false);
    });
    devTools.on('Inspector.targetCrashed', (_, session) => this.tabs.has(session) && listener.ended(true));
    devTools.on<{ payload: string; executionContextId: number }>(
      'Runtime.bindingCalled',
      ({ payload, executionContextId }, session) => this.streamOf(session, executionContextId).receive(payload),
    );
    devTools.on('Debugger.paused', (_, session) => {
      const steps = [
        devTools.send('Runtime.evaluate', { expression: this.script }, session),
        devTools.send('Debugger.disable', {}, session),
      ];
      void Promise.allSettled(steps);
    });
    devTools.on<Dialog>('Page.javascriptDialogOpening', (dialog, session) => {
      this.dialogs.set(session, dialog);
      if (this.isUnattended) this.answerDialogs();
    });
    devTools.on('Page.javascriptDialogClosed', (_, session) => this.dialogs.delete(session));
    // The next document may be in another process, whose contexts count from 1 again.
    devTools.on('Runtime.executionContextsCleared', (_, session) => this.forget(session));
    devTools.on<{ type: string; args: RemoteValue[] }>('Runtime.consoleAPICalled', ({ type, args }) => {
      listener.output(type === 'error' || type === 'warning' ? 'stderr' : 'stdout', `${consoleText(args)}\n`);
    });
    devTools.on<{ exceptionDetails: { text: string; exception?: { description?: string } } }>(
      'Runtime.exceptionThrown',
      ({ exceptionDetails: { text, exception } }) =>
        listener.output('stderr', `${text} ${exception?.description ?? ''}\n`),
    );
  }

  /** Resolves once the server has answered. */
  async open(url: string): Promise<void> {
    const { devTools } = this;
    const attached = new Promise<void>((resolve) =>
      devTools.on<Attached>('Target.attachedToTarget', () => this.tabs.size > 0 && resolve()),
    );
    await devTools.send('Target.setAutoAttach', AUTO_ATTACH);
    await attached;
    const [[session, ready] = []] = this.tabs;
    await ready;
    const { errorText } = await devTools.send<{ errorText?: string }>('Page.navigate', { url }, session);
    if (errorText) throw new UserError(`The page did not load: ${errorText}.`);
  }

  /** Whether every recorder that is still there sent all that it had. */
  finish(): Promise<boolean> {
    this.isUnattended = true;
    this.answerDialogs();
    const finishing = Array.from(this.streams.values(), ({ session, context }) =>
      this.devTools.send(
        'Runtime.evaluate',
        { expression: `${this.settings.finisher}()`, contextId: context, awaitPromise: true },
        session,
      ),
    );
    return Promise.race([
      Promise.allSettled(finishing).then(() => true),
      sleep(FINISH_TIMEOUT_MS, false, { ref: false }),
    ]);
  }

  /** Spools the calls whose verdicts never came. */
  releaseAll(): void {
    for (const stream of this.streams.values()) stream.release();
  }

  /** A question is declined, since agreeing may do what the user would not. A page is always allowed to leave. */
  private answerDialogs(): void {
    for (const [session, { type, message }] of this.dialogs) {
      this.listener.output('stderr', `Dismissed the page's ${type}: ${message}\n`);
      this.devTools.send('Page.handleJavaScriptDialog', { accept: type === 'beforeunload' }, session).catch(() => {});
    }
    this.dialogs.clear();
  }

  private streamOf(session: string, context: number): PageStream {
    const key = `${session} ${context}`;
    const stream =
      this.streams.get(key) ??
      new PageStream(session, context, spoolSink(this.spool, spoolNames.stream(DRIVER_NAME, 'page', this.count++)));
    this.streams.set(key, stream);
    return stream;
  }

  private forget(session: string): void {
    for (const [key, stream] of this.streams) {
      if (stream.session !== session) continue;
      stream.release();
      this.streams.delete(key);
    }
  }

  private attach({ sessionId, targetInfo: { type } }: Attached): void {
    const send = (method: string, parameters?: object): Promise<unknown> =>
      this.devTools.send(method, parameters, sessionId);
    const { script: source } = this;
    const isDocument = type === 'page' || type === 'iframe';
    const inDocument = (): Promise<unknown>[] => [
      send('Inspector.enable'),
      send('Page.enable'),
      send('Page.addScriptToEvaluateOnNewDocument', { source, runImmediately: true }),
    ];
    // A worker that is held has no WebGPU yet, so it is stopped again just before its first script.
    const inWorker = (): Promise<unknown>[] => [
      send('Debugger.enable'),
      send('Debugger.setInstrumentationBreakpoint', { instrumentation: 'beforeScriptExecution' }),
    ];
    // They are carried out in order, and a target that is held answers some only once it runs.
    const steps = [
      ...(isDocument || type.endsWith('worker')
        ? [
            send('Runtime.enable'),
            send('Runtime.addBinding', { name: this.settings.binding }),
            ...(isDocument ? inDocument() : inWorker()),
            send('Target.setAutoAttach', AUTO_ATTACH_CHILDREN),
          ]
        : []),
      send('Runtime.runIfWaitingForDebugger'),
    ];
    const ready = Promise.allSettled(steps);
    if (type === 'page') this.tabs.set(sessionId, ready);
  }
}
