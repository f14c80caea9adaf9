// Shares jobs among workers, which are started when there is a queue and stopped when there is none.

interface Member {
  close(): void;
}

/** A worker can wait for the browser to decode one file while it extracts another. */
const jobsEach = 2;
/** Each job may hold a whole decoded picture, so the rest wait. */
const fewestAtOnce = 4;
const idleMillis = 5000;

export class Pool<Worker extends Member> {
  /** How many jobs it takes to keep every worker busy. */
  readonly capacity: number;
  readonly #first: Worker;
  readonly #start: () => Promise<Worker>;
  readonly #jobs = new Map<Worker, number>();
  readonly #waiting = new Set<() => void>();
  #running = 0;
  #closed = false;
  #unstarted: number;
  #idle: ReturnType<typeof setTimeout> | undefined;

  /** `first` is never stopped. */
  constructor(first: Worker, most: number, start: () => Promise<Worker>) {
    this.capacity = Math.max(fewestAtOnce, jobsEach * most);
    this.#first = first;
    this.#start = start;
    this.#unstarted = most - 1;
    this.#jobs.set(first, 0);
  }

  async run<T>(job: (worker: Worker) => Promise<T>, signal?: AbortSignal): Promise<T> {
    if (this.#running < this.capacity) this.#running++;
    else await this.#turn(signal);
    const [worker, jobs] = [...this.#jobs].reduce((least, each) => (each[1] < least[1] ? each : least));
    if (jobs >= jobsEach && this.#unstarted > 0) this.#grow();
    this.#jobs.set(worker, jobs + 1);
    try {
      return await job(worker);
    } finally {
      if (this.#jobs.has(worker)) this.#jobs.set(worker, (this.#jobs.get(worker) ?? 1) - 1);
      const [next] = this.#waiting;
      if (next) next();
      else this.#running--;
      if (this.#running === 0) this.#restSoon();
    }
  }

  /** Resolves when a job that has ended passes its place on. */
  #turn(signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    return new Promise((resolve, reject) => {
      const end = () => {
        this.#waiting.delete(end);
        signal?.removeEventListener("abort", end);
        if (signal?.aborted) reject(signal.reason);
        else resolve();
      };
      this.#waiting.add(end);
      signal?.addEventListener("abort", end);
    });
  }

  #grow(): void {
    this.#unstarted--;
    const join = (worker: Worker) => {
      if (this.#closed) return worker.close();
      this.#jobs.set(worker, 0);
      this.#restSoon();
    };
    // The work goes on without a worker that cannot start.
    this.#start().then(join, () => {});
  }

  #restSoon(): void {
    clearTimeout(this.#idle);
    if (this.#jobs.size > 1) this.#idle = setTimeout(() => this.#running === 0 && this.#stopOthers(), idleMillis);
  }

  #stopOthers(): void {
    for (const worker of this.#jobs.keys()) {
      if (worker === this.#first) continue;
      worker.close();
      this.#jobs.delete(worker);
      this.#unstarted++;
    }
  }

  close(): void {
    this.#stopOthers();
    this.#unstarted = 0;
    this.#closed = true;
  }
}
