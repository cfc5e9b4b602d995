// The settings page's way to the core: DSH's loopback RPC channel, which checks Host and Origin.
import { EventEmitter, once } from 'node:events'
import { messageOf, RepertoireError } from '../errors.js'

const CHANNEL = '/repertoire'
/** What the page needs. Running a script is not among it. */
const OFFERED = /^((catalog|config|hot|memory|model|source|trust)\.[\w.]+|skill\.(inspect|peek|enable|disable))$/
const FORWARDED = /** @type {const} */ (['catalog.changed', 'config.changed', 'progress'])
const LONGEST_POLL_MS = 25_000

/**
 * The channel cannot push, so the page asks for the events after a serial number, and is answered when there are some.
 */
class EventLog {
  /**
   * Only the latest of each name matters.
   * @type {Map<string, { serial: number, name: string, payload: unknown }>}
   */
  #latest = new Map()
  #serial = 0
  #arrivals = new EventEmitter().setMaxListeners(0)

  /** @type {(name: string, payload: unknown) => void} */
  add(name, payload) {
    this.#latest.set(name, { serial: ++this.#serial, name, payload })
    this.#arrivals.emit('event')
  }

  /** @type {(serial: unknown, signal?: AbortSignal) => Promise<object>} */
  async after(serial, signal) {
    if (typeof serial !== 'number') return { serial: this.#serial, events: [] }
    if (serial === this.#serial) {
      const wake = () => this.#arrivals.emit('event')
      const timer = setTimeout(wake, LONGEST_POLL_MS).unref()
      await once(this.#arrivals, 'event', { signal }).catch(() => {})
      clearTimeout(timer)
    }
    return { serial: this.#serial, events: [...this.#latest.values()].filter((event) => event.serial > serial) }
  }
}

/** @param {import('./row.js').Bridge} bridge */
export function serveChannel({ ctx, plugin }) {
  // Not in the row's own `inject`: the headless profile has no connection.
  ctx.inject(['connection'], (scope) => {
    const log = new EventLog()
    for (const name of FORWARDED)
      scope.effect(() => plugin.on(name, (payload) => log.add(name, name === 'progress' ? payload : {})))
    scope.effect(() => () => log.add('closed', {}))

    /** @type {(endpoint: string, payload: any, signal?: AbortSignal) => Promise<unknown>} */
    async function answer(endpoint, payload, signal) {
      if (endpoint === 'events') return log.after(payload?.after, signal)
      if (!OFFERED.test(endpoint))
        throw new RepertoireError({ code: 'forbidden', message: `the settings page cannot call \`${endpoint}\`` })
      return plugin.call(/** @type {any} */ (endpoint), payload?.params, { cwd: payload?.cwd, signal })
    }

    /**
     * DSH's own envelope admits only DSH's error codes, so a failure travels as a value.
     * @type {typeof answer}
     */
    const handler = (endpoint, payload, signal) =>
      answer(endpoint, payload, signal).then(
        (result) => ({ ok: true, value: { result } }),
        (error) => ({ ok: true, value: { error: { code: error.code ?? 'internal', message: messageOf(error) } } }),
      )
    scope.connection.rpc.handle(CHANNEL, handler, { authority: 'loopback' })
  })
}
