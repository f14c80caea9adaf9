/** State that lives outside the components, which show it through `useChanges`. */
export class Observable {
  /** Rises with every change. */
  version = 0;
  readonly #listeners = new Set<() => void>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** Returns the function that stops the listening. */
  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  protected changed(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.version++;
    for (const listener of this.#listeners) listener();
  }

  /** Tells of a run of changes only a few times a second. */
  protected changing(): void {
    this.#timer ??= setTimeout(() => this.changed(), 250);
  }
}
