/** Asks the test runner which test is running. Where it cannot tell, as among some concurrent tests, there is none. */
import { createHook, executionAsyncResource } from 'node:async_hooks';
import vm from 'node:vm';
import { pytestTest, type RunningTest } from '../../../../recording/running-test.ts';

type Globals = Record<PropertyKey, unknown>;
/** The same test is given as the same object. */
export type FindTest = () => RunningTest | undefined;

const JEST_MATCHERS = Symbol.for('$$jest-matchers-object');
/** A test may make contexts of its own, after the runner's. */
const CONTEXTS_KEPT = 8;

interface VitestTask {
  readonly type: string;
  readonly name: string;
  readonly concurrent?: boolean;
  readonly suite?: VitestTask;
  readonly file?: { readonly filepath: string };
}

interface JestState {
  readonly testPath?: string;
  readonly currentTestName?: string;
  /** Not a function in every version. */
  readonly currentConcurrentTestName?: unknown;
}

interface NodeTest {
  readonly name: string;
  readonly parent: NodeTest | null;
  readonly loc?: { readonly file?: string };
}

/** Describes a test only when it differs from the one before, since this is asked at every launch. */
function remembering<Key>(current: () => Key | undefined, describe: (key: Key) => RunningTest): FindTest {
  let last: { key: Key; test: RunningTest } | undefined;
  return () => {
    const key = current();
    if (key === undefined) return undefined;
    if (last?.key !== key) last = { key, test: describe(key) };
    return last.test;
  };
}

function vitestName({ name, suite }: VitestTask): string {
  return suite && !('filepath' in suite) ? `${vitestName(suite)} > ${name}` : name;
}

function underVitest(globals: Globals): FindTest {
  return remembering(
    () => {
      const task = (globals.__vitest_worker__ as { current?: VitestTask } | undefined)?.current;
      return task?.type === 'test' && !task.concurrent ? task : undefined;
    },
    (task) => ({ name: vitestName(task), file: task.file?.filepath }),
  );
}

function underJest(context: Globals): FindTest {
  // What a script assigns under a symbol shows only on the global object itself.
  const globals = (vm.isContext(context) ? vm.runInContext('this', context) : context) as Globals;
  const matchers = globals[JEST_MATCHERS] as { state: JestState };
  const circus = Object.getOwnPropertySymbols(globals).find(({ description }) => description === 'JEST_STATE_SYMBOL');
  return remembering(
    () => {
      const { state } = matchers;
      // `currentTestName` outlasts its test.
      const running = (circus && (globals[circus] as { currentlyRunningTest?: { concurrent?: boolean } }))
        ?.currentlyRunningTest;
      const { currentConcurrentTestName: ask } = state;
      const name = typeof ask === 'function' ? (ask() as string | undefined) : undefined;
      return name ?? (running && !running.concurrent ? state.currentTestName : undefined);
    },
    (name) => ({ name, file: matchers.state.testPath }),
  );
}

function runnerIn(globals: Globals): FindTest | undefined {
  if ('__vitest_worker__' in globals) return underVitest(globals);
  return JEST_MATCHERS in globals ? underJest(globals) : undefined;
}

function nodeTestName({ name, parent }: NodeTest): string {
  return parent?.parent ? `${nodeTestName(parent)} > ${name}` : name;
}

/** Each of its tests is an async resource, which is handed down to whatever the test starts. */
function underNodeTest(): FindTest {
  const tests = new WeakMap<object, NodeTest>();
  const current = (): NodeTest | undefined => {
    const resource = executionAsyncResource();
    // Its suites and hooks are subclasses, and its root has no parent.
    const isTest = resource.constructor?.name === 'Test' && Boolean((resource as NodeTest).parent);
    return isTest ? (resource as NodeTest) : tests.get(resource);
  };
  createHook({
    init(_id, type, _trigger, resource) {
      const test = type === 'Test' ? undefined : current();
      if (test) tests.set(resource, test);
      else tests.delete(resource);
    },
  }).enable();
  return remembering(current, (test) => ({ name: nodeTestName(test), file: test.loc?.file }));
}

/** Jest, and Vitest's `vm` pools, give each test file a context, whose globals nothing else leads to. */
function inContexts(): FindTest {
  let contexts: WeakRef<Globals>[] = [];
  const runners = new WeakMap<Globals, FindTest>();
  const { createContext } = vm;
  vm.createContext = function (...args) {
    const context = createContext.apply(this, args);
    contexts = [new WeakRef(context as Globals), ...contexts.slice(0, CONTEXTS_KEPT - 1)];
    return context;
  };
  return () => {
    for (const reference of contexts) {
      const globals = reference.deref();
      const runner = globals && (runners.get(globals) ?? runnerIn(globals));
      if (!runner) continue;
      runners.set(globals, runner);
      return runner();
    }
    return undefined;
  };
}

/** Call it before the program starts, and what it returns once the program has loaded WebGPU. */
export function watchTests(): () => FindTest {
  const inContext = inContexts();
  const early = process.env.NODE_TEST_CONTEXT ? underNodeTest() : undefined;
  // A process that one of pytest's tests started.
  const inherited = pytestTest(process.env.PYTEST_CURRENT_TEST);
  return () => {
    const { moduleLoadList } = process as { moduleLoadList?: string[] };
    const nodeTest = early ?? (moduleLoadList?.includes('NativeModule test') ? underNodeTest() : undefined);
    const own = runnerIn(globalThis as Globals);
    return () => own?.() ?? inContext() ?? nodeTest?.() ?? inherited;
  };
}
