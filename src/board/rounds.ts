/**
 * Says up to which time waits count as over. Rows that poll come first in line, so with a clock that never stood still,
 * a pass that takes longer than the poll would never end, and no other row would start. The clock therefore stops during
 * a round of such rows, and for as long again afterwards, unless nothing else has work.
 */
export class Rounds {
  #began = 0;
  #nextAt = 0;

  get horizon(): string {
    return new Date(this.#began).toISOString();
  }

  get isDue(): boolean {
    return Date.now() >= this.#nextAt;
  }

  begin(): void {
    this.#began = Date.now();
    this.#nextAt = 0;
  }

  claimed({ hadWaited }: { hadWaited: boolean }): void {
    if (hadWaited) this.#nextAt = Infinity;
    else if (this.#nextAt === Infinity) this.#nextAt = 2 * Date.now() - this.#began;
  }
}
