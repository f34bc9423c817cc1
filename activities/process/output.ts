import { StringDecoder } from 'node:string_decoder';

const MAX_LINE_LENGTH = 16 * 1024 * 1024;

/** Keeps the last bytes of a stream, so that memory stays flat however much is printed. */
export class Tail {
  private chunks: Buffer[] = [];
  private size = 0;

  constructor(private readonly limit: number) {}

  add(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.size += chunk.length;
    if (this.size < 2 * this.limit) return;
    this.chunks = [Buffer.concat(this.chunks).subarray(-this.limit)];
    this.size = this.limit;
  }

  text(): string {
    return Buffer.concat(this.chunks).subarray(-this.limit).toString();
  }
}

/** Cuts a stream into lines. The excess of an endless line is dropped. */
export class Lines {
  private readonly decoder = new StringDecoder();
  private partial = '';

  constructor(private readonly onLine: (line: string) => void) {}

  add(chunk: Buffer): void {
    const [first = '', ...rest] = this.decoder.write(chunk).split('\n');
    if (this.partial.length < MAX_LINE_LENGTH) this.partial += first;
    for (const next of rest) {
      this.onLine(this.partial);
      this.partial = next;
    }
  }

  end(): void {
    if (this.partial) this.onLine(this.partial);
    this.partial = '';
  }
}
