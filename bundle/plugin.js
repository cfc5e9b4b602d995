// createPlugin(): the core's JSON strings as promises, errors and events.
import { resolve } from 'node:path'
import { loadAddon } from './addon.js'
import { messageOf, RepertoireError } from './errors.js'
import { bundledDir } from './layout.js'
import { Listeners } from './listeners.js'

/**
 * @typedef {import('./addon.js').Addon} Addon
 * @typedef {import('./addon.js').Core} Core
 * @typedef {import('../index.js').CallOptions} CallOptions
 */

/** @param {unknown} value */
function encode(value) {
  try {
    const json = JSON.stringify(value)
    // Half a surrogate pair, as left by cutting a string, is no text to Rust.
    if (!/\\ud[89a-f]/.test(json)) return json
    return JSON.stringify(value, (_key, part) => (typeof part === 'string' ? part.toWellFormed() : part))
  } catch (error) {
    throw new RepertoireError({ code: 'invalid_params', message: `the parameters are not JSON: ${messageOf(error)}` })
  }
}

/**
 * @param {string} method
 * @param {unknown} params
 * @param {CallOptions} [options]
 */
const request = (method, params, { caller, cwd, readOnly } = {}) =>
  encode({ method, params: params ?? {}, caller, cwd, read_only: readOnly })

const cancelled = () => new RepertoireError({ code: 'cancelled', message: 'the call was cancelled' })

/**
 * Waits for `promise`, unless `signal` aborts first.
 * @template T
 * @param {Promise<T>} promise
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export function abortable(promise, signal) {
  return new Promise((done, fail) => {
    const abort = () => fail(cancelled())
    if (signal?.aborted) abort()
    signal?.addEventListener('abort', abort)
    promise.then(done, fail).finally(() => signal?.removeEventListener('abort', abort))
  })
}

/**
 * @param {import('../index.js').PluginOptions} [options]
 * @returns {import('../index.js').Plugin}
 */
export function createPlugin({ cwd = '.', home, config, configFile, env = process.env } = {}) {
  const folder = resolve(cwd)
  const place = { env: { ...env }, home: home && resolve(home) }
  const settings = {
    ...place,
    cwd: folder,
    config,
    config_file: configFile && resolve(configFile),
    bundled_dir: bundledDir,
  }
  const listeners = new Listeners()
  /** @type {Core | undefined} */
  let core
  let disposed = false
  let lastId = 0

  /** @param {Addon} addon */
  function construct(addon) {
    if (disposed)
      throw new RepertoireError({ code: 'disposed', message: 'this plugin was disposed', hint: 'create a new one' })
    return (core ??= new addon.Core(encode(settings), listeners.receiver()))
  }

  const coreNow = () => construct(/** @type {Addon} */ (loadAddon(place, { blocking: true })))
  const coreSoon = async () => {
    const addon = loadAddon(place)
    return construct(addon instanceof Promise ? await addon : addon)
  }

  /** @param {string} json */
  function settle(json) {
    const reply = JSON.parse(json)
    for (const event of reply.events ?? []) listeners.emit(event)
    if (!reply.ok) throw new RepertoireError(reply.error)
    return reply.result
  }

  /**
   * @param {(core: Core, id: number) => Promise<string>} send
   * @param {AbortSignal} [signal]
   */
  async function dispatch(send, signal) {
    const target = core && !disposed ? core : await abortable(coreSoon(), signal)
    if (signal?.aborted) throw cancelled()
    const id = (lastId = (lastId + 1) % 2 ** 31)
    const cancel = () => target.cancel(id)
    signal?.addEventListener('abort', cancel)
    try {
      return settle(await send(target, id))
    } finally {
      signal?.removeEventListener('abort', cancel)
    }
  }

  /** @type {(event: string, params?: unknown, options?: CallOptions) => Promise<any>} */
  const handle = (event, params, { cwd, signal } = {}) =>
    dispatch((target, id) => target.call(id, encode({ event, params: params ?? {}, cwd })), signal)

  return {
    ready: async () => void (await coreSoon()),
    start: () => handle('session.boot'),
    handle,
    /** @type {(method: string, params?: unknown, options?: CallOptions) => Promise<any>} */
    call: (method, params, options) =>
      dispatch((target, id) => target.call(id, request(method, params, options)), options?.signal),
    /** @type {(method: string, params?: unknown, options?: CallOptions) => any} */
    callSync(method, params, options) {
      if (options?.signal?.aborted) throw cancelled()
      return settle(coreNow().callSync(request(method, params, options)))
    },
    cli: (command, { cwd = folder, signal } = {}) =>
      dispatch(
        (target, id) => (typeof command === 'string' ? target.cliLine(id, command, cwd) : target.cli(id, command, cwd)),
        signal,
      ),
    on: (event, listener) => listeners.add(event, listener),
    tools: () => JSON.parse(coreNow().tools()),
    async dispose() {
      disposed = true
      await core?.dispose()
      core = undefined
      listeners.clear()
    },
  }
}
