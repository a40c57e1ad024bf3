import type { Command } from 'commander';

type Register = (program: Command) => void;

interface CommandModule {
  readonly names: readonly string[];
  readonly load: () => Promise<Register>;
}

/** Its commands are named after backends. */
const GENERATED_SOURCES: CommandModule = {
  names: [],
  load: async () => (await import('./generated-source.ts')).registerGeneratedSources,
};

/** In the order of `--help`. */
const MODULES: readonly CommandModule[] = [
  { names: ['open'], load: async () => (await import('./open.ts')).registerOpen },
  { names: ['record'], load: async () => (await import('./record.ts')).registerRecord },
  { names: ['info'], load: async () => (await import('./info.ts')).registerInfo },
  { names: ['dump'], load: async () => (await import('./dump.ts')).registerDump },
  { names: ['check'], load: async () => (await import('./check.ts')).registerCheck },
  { names: ['fix'], load: async () => (await import('./fix.ts')).registerFix },
  { names: ['watch'], load: async () => (await import('./watch.ts')).registerWatch },
  { names: ['print'], load: async () => (await import('./print.ts')).registerPrint },
  { names: ['barriers'], load: async () => (await import('./barriers.ts')).registerBarriers },
  { names: ['replay'], load: async () => (await import('./replay.ts')).registerReplay },
  { names: ['compare'], load: async () => (await import('./compare.ts')).registerCompare },
  { names: ['profile'], load: async () => (await import('./profile.ts')).registerProfile },
  GENERATED_SOURCES,
  { names: ['reduce'], load: async () => (await import('./reduce.ts')).registerReduce },
  { names: ['export'], load: async () => (await import('./export.ts')).registerExport },
  { names: ['delete'], load: async () => (await import('./runs.ts')).registerRuns },
  { names: ['serve'], load: async () => (await import('./serve.ts')).registerServe },
  { names: ['example'], load: async () => (await import('./example.ts')).registerExample },
  { names: ['setup'], load: async () => (await import('./setup.ts')).registerSetup },
  { names: ['doctor'], load: async () => (await import('./doctor.ts')).registerDoctor },
];

async function modulesFor(word: string): Promise<readonly CommandModule[]> {
  const named = MODULES.filter(({ names }) => names.includes(word));
  if (named.length > 0) return named;
  const { ALL_BACKENDS } = await import('../engine/drivers.ts');
  return ALL_BACKENDS.some(({ name, generates }) => name === word && generates) ? [GENERATED_SOURCES] : MODULES;
}

/** Loads what a command line that starts with `word` needs. The help and the default command need everything. */
export async function commandsFor(word = ''): Promise<Register[]> {
  if (['--version', '-V'].includes(word)) return [];
  return Promise.all((await modulesFor(word)).map(({ load }) => load()));
}
