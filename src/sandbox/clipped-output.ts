const HEAD_BYTES = 256 * 1024;
const TAIL_BYTES = 1024 * 1024;

/** Keeps the start and the end of a stream in constant memory. */
export class ClippedOutput {
  totalBytes = 0;
  readonly #head: Buffer[] = [];
  #tail: Buffer[] = [];
  #tailBytes = 0;

  push(chunk: Buffer): void {
    if (this.totalBytes < HEAD_BYTES) {
      this.#head.push(chunk);
    } else {
      this.#tail.push(chunk);
      this.#tailBytes += chunk.length;
      if (this.#tailBytes > 2 * TAIL_BYTES) {
        this.#tail = [Buffer.concat(this.#tail).subarray(-TAIL_BYTES)];
        this.#tailBytes = TAIL_BYTES;
      }
    }
    this.totalBytes += chunk.length;
  }

  toString(): string {
    const head = Buffer.concat(this.#head);
    const omitted = this.totalBytes - head.length - this.#tailBytes;
    const gap = Buffer.from(omitted > 0 ? `\n[${omitted} bytes left out]\n` : '');
    return Buffer.concat([head, gap, ...this.#tail]).toString();
  }
}
