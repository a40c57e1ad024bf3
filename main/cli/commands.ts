import type { Command } from 'commander';

type Register = (program: Command) => void;

interface CommandModule {
  readonly names: readonly string[];
  readonly load: () => Promise<Register>;
}

/** In the order of `--help`. */
const MODULES: readonly CommandModule[] = [
  { names: ['open'], load: async () => (await import('./open.ts')).registerOpen },
  { names: ['record'], load: async () => (await import('./record.ts')).registerRecord },
  { names: ['info'], load: async () => (await import('./info.ts')).registerInfo },
  { names: ['dump'], load: async () => (await import('./dump.ts')).registerDump },
  { names: ['check'], load: async () => (await import('./check.ts')).registerCheck },
  { names: ['barriers'], load: async () => (await import('./barriers.ts')).registerBarriers },
  { names: ['replay'], load: async () => (await import('./replay.ts')).registerReplay },
  { names: ['compare'], load: async () => (await import('./compare.ts')).registerCompare },
  { names: ['profile', 'cuda'], load: async () => (await import('./profile.ts')).registerProfile },
  { names: ['reduce'], load: async () => (await import('./reduce.ts')).registerReduce },
  { names: ['export'], load: async () => (await import('./export.ts')).registerExport },
  { names: ['delete'], load: async () => (await import('./runs.ts')).registerRuns },
  { names: ['serve'], load: async () => (await import('./serve.ts')).registerServe },
  { names: ['example'], load: async () => (await import('./example.ts')).registerExample },
  { names: ['setup'], load: async () => (await import('./setup.ts')).registerSetup },
  { names: ['doctor'], load: async () => (await import('./doctor.ts')).registerDoctor },
];

/** Loads what a command line that starts with `word` needs. The help and the default command need everything. */
export async function commandsFor(word = ''): Promise<Register[]> {
  if (['--version', '-V'].includes(word)) return [];
  const named = MODULES.filter(({ names }) => names.includes(word));
  return Promise.all((named.length > 0 ? named : MODULES).map(({ load }) => load()));
}
