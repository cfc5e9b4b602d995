// Event listeners, kept apart so that one that fails harms neither the others nor the call.

export class Listeners {
  /** @type {Map<string, Set<{ listener: (payload: any) => unknown }>>} */
  #byEvent = new Map()

  /**
   * @param {string} event
   * @param {(payload: any) => unknown} listener
   */
  add(event, listener) {
    if (typeof listener !== 'function') throw new TypeError(`the listener for \`${event}\` is not a function`)
    const entries = this.#byEvent.get(event) ?? new Set()
    const entry = { listener }
    this.#byEvent.set(event, entries.add(entry))
    return () => void entries.delete(entry)
  }

  /** @param {{ name: string, payload: unknown }} event */
  emit({ name, payload }) {
    for (const { listener } of [...(this.#byEvent.get(name) ?? [])]) {
      // An async function runs the listener at once, and turns a throw and a rejection into the same thing.
      void (async () => listener(payload))().catch(() => {})
    }
  }

  /** The core holds this callback, so it must not hold the plugin: one that is dropped can then be collected. */
  receiver() {
    return (/** @type {string} */ event) => this.emit(JSON.parse(event))
  }

  clear() {
    this.#byEvent.clear()
  }
}
