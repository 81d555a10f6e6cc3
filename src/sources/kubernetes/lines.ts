export interface LineLimits {
  lineBytes: number;
  /** This much of the stream is passed on as it arrives. */
  headBytes: number;
  /** Of the rest, only the newest bytes are held, and passed on at the end. */
  tailBytes: number;
}

const newline = 0x0a;
const wordEnds = new Set(Buffer.from(' \t",'));

/** Turns a byte stream into lines, in bounded memory. A line is decoded only when whole, so no character is split. */
export class LineSplitter {
  shortenedLines = 0;
  skippedBytes = 0;
  readonly #onLine: (line: string) => void;
  readonly #limits: LineLimits;
  #passedBytes = 0;
  #partial: Buffer[] = [];
  #partialBytes = 0;
  readonly #held: Buffer[] = [];
  #heldBytes = 0;

  constructor(onLine: (line: string) => void, limits: LineLimits) {
    this.#onLine = onLine;
    this.#limits = limits;
  }

  write(chunk: Buffer): void {
    if (this.#passedBytes < this.#limits.headBytes) {
      this.#passedBytes += chunk.length;
      this.#split(chunk);
      return;
    }
    this.#held.push(chunk);
    this.#heldBytes += chunk.length;
    while (this.#heldBytes - (this.#held[0]?.length ?? 0) >= this.#limits.tailBytes) {
      const dropped = this.#held.shift()?.length ?? 0;
      this.#heldBytes -= dropped;
      this.skippedBytes += dropped;
    }
  }

  end(): void {
    // The lines on both edges of a skipped stretch are incomplete.
    let torn = this.skippedBytes > 0;
    if (torn) this.#takePartial();
    for (const chunk of this.#held.splice(0)) {
      const start = torn ? chunk.indexOf(newline) + 1 : 0;
      torn &&= start === 0;
      if (!torn) this.#split(chunk.subarray(start));
    }
    if (this.#partialBytes > 0) this.#emit(this.#takePartial());
  }

  #split(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(newline); end >= 0; end = chunk.indexOf(newline, start)) {
      if (this.#partialBytes === 0 && end - start <= this.#limits.lineBytes) {
        this.#onLine(chunk.toString('utf8', start, end));
      } else {
        this.#addPartial(chunk.subarray(start, end));
        this.#emit(this.#takePartial());
      }
      start = end + 1;
    }
    this.#addPartial(chunk.subarray(start));
  }

  #addPartial(bytes: Buffer): void {
    if (bytes.length === 0 || this.#partialBytes > this.#limits.lineBytes) return;
    this.#partial.push(bytes);
    this.#partialBytes += bytes.length;
  }

  #takePartial(): Buffer {
    const line = Buffer.concat(this.#partial);
    this.#partial = [];
    this.#partialBytes = 0;
    return line;
  }

  #emit(line: Buffer): void {
    const tooLong = line.length > this.#limits.lineBytes;
    if (tooLong) this.shortenedLines++;
    this.#onLine(tooLong ? `${line.toString('utf8', 0, cutPoint(line, this.#limits.lineBytes))}…` : line.toString());
  }
}

/** Prefers the end of a word, because half a secret could slip past redaction. */
function cutPoint(line: Buffer, limit: number): number {
  for (let at = limit; at > limit / 2; at--) if (wordEnds.has(line[at] ?? 0)) return at;
  let at = limit;
  while (at > 0 && ((line[at] ?? 0) & 0xc0) === 0x80) at--;
  return at;
}
