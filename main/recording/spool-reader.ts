/** Follows the files that recorders write. */
import {
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readdirSync,
  readSync,
  rmSync,
  statfsSync,
  statSync,
} from 'node:fs';
import { join } from 'node:path';
import { FRAME_HEADER_BYTES, frameLength } from './frames.ts';
import { MOST_AT_ONCE, parseStreamName, spoolNames } from './spool.ts';

const MOST_KEPT_BYTES = 256 * 2 ** 20;

/** Recovery reads a spool from its start, so what has been read is kept while it is no burden to the disk. */
export function roomToKeep(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return Math.min(MOST_KEPT_BYTES, (bavail * bsize) / 4);
}

function readAt(file: number, position: number, length: number): Uint8Array {
  const bytes = Buffer.allocUnsafe(length);
  for (let done = 0; done < length;)
    done += readSync(file, bytes, done, Math.min(MOST_AT_ONCE, length - done), position + done);
  return bytes;
}

export class SpoolStream {
  private segment = 0;
  private position = 0;
  private file: number | undefined;

  constructor(
    private readonly folder: string,
    readonly name: string,
    private readonly onRead: (segment: string, bytes: number) => void,
  ) {}

  get api(): string {
    return parseStreamName(this.name).api;
  }

  /** Only until it is read, which may delete its first segment. */
  get startedMs(): number {
    return statSync(this.path(0)).birthtimeMs;
  }

  /** Undefined when no whole frame has been written yet. */
  nextFrame(): Uint8Array | undefined {
    const frame = this.readFrame();
    if (frame || !existsSync(this.path(this.segment + 1))) return frame;
    // This segment may have had its last frame since we looked.
    return this.readFrame() ?? this.advance();
  }

  close(): void {
    if (this.file !== undefined) closeSync(this.file);
    this.file = undefined;
  }

  private path(segment: number): string {
    return join(this.folder, spoolNames.segment(this.name, segment));
  }

  private readFrame(): Uint8Array | undefined {
    this.file ??= openSync(this.path(this.segment), 'r');
    const available = fstatSync(this.file).size - this.position;
    if (available < FRAME_HEADER_BYTES) return undefined;
    const length = frameLength(readAt(this.file, this.position, FRAME_HEADER_BYTES));
    if (available < length) return undefined;
    this.position += length;
    return readAt(this.file, this.position - length, length);
  }

  private advance(): Uint8Array | undefined {
    this.close();
    this.onRead(this.path(this.segment++), this.position);
    this.position = 0;
    return this.nextFrame();
  }
}

export class SpoolReader {
  private readonly known = new Map<string, SpoolStream>();
  private readonly read: string[] = [];
  private bytesRead = 0;

  /** Segments are deleted once more than `keptBytes` have been read. */
  constructor(
    readonly folder: string,
    private readonly keptBytes = Infinity,
  ) {}

  /** Whether no segment has been deleted. A stream's first goes first, and its last stays. */
  isWhole(): boolean {
    const files = new Set(readdirSync(this.folder));
    return [...files].every((file) => {
      const [name = '', index] = file.split('.');
      return file !== spoolNames.segment(name, Number(index)) || files.has(spoolNames.segment(name, 0));
    });
  }

  /** In the order in which they appeared. */
  streams(): SpoolStream[] {
    for (const file of readdirSync(this.folder)) {
      const name = file.split('.')[0] ?? '';
      if (file === spoolNames.segment(name, 0) && !this.known.has(name))
        this.known.set(name, new SpoolStream(this.folder, name, this.onRead));
    }
    return [...this.known.values()];
  }

  fileCount(): number {
    return readdirSync(this.folder).length;
  }

  hasExited({ name }: SpoolStream): boolean {
    return existsSync(join(this.folder, spoolNames.exited(parseStreamName(name).pid)));
  }

  /** The system's error code, if a recorder could not write. */
  failure(): string | undefined {
    return readdirSync(this.folder)
      .map((file) => file.split('.'))
      .find(
        ([stream = '', code = '', ...rest]) => [stream, code, ...rest].join('.') === spoolNames.failed(stream, code),
      )?.[1];
  }

  close(): void {
    for (const stream of this.known.values()) stream.close();
  }

  remove(): void {
    this.close();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  private readonly onRead = (segment: string, bytes: number): void => {
    this.read.push(segment);
    this.bytesRead += bytes;
    if (this.bytesRead > this.keptBytes) for (const file of this.read.splice(0)) rmSync(file);
  };
}
