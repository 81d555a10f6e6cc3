/** Keeps the values that were used last, up to a total weight. */
export class Recent<T> {
  readonly #held = new Map<string, T>();
  readonly #capacity: number;
  readonly #weigh: (value: T) => number;
  #weight = 0;

  constructor(capacity: number, weigh: (value: T) => number = () => 1) {
    this.#capacity = capacity;
    this.#weigh = weigh;
  }

  get(key: string): T | undefined {
    const value = this.#held.get(key);
    if (value !== undefined) this.set(key, value);
    return value;
  }

  set(key: string, value: T): T {
    this.#drop(key);
    this.#held.set(key, value);
    this.#weight += this.#weigh(value);
    for (const oldest of this.#held.keys()) {
      if (this.#weight <= this.#capacity) break;
      this.#drop(oldest);
    }
    return value;
  }

  #drop(key: string): void {
    const value = this.#held.get(key);
    if (value !== undefined) this.#weight -= this.#weigh(value);
    this.#held.delete(key);
  }
}
