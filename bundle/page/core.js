// Calls operations over DSH's channel, and keeps their results current.
import { createContext, useContext, useEffect, useMemo, useRef, useState } from 'react'

/**
 * @typedef {keyof import('../../index.js').Operations} Operation
 * @typedef {import('../../index.js').Events['progress']} Progress
 * @typedef {{ call(channel: string, endpoint: string, payload: unknown, signal?: AbortSignal): Promise<any> }} Rpc
 * @typedef {(key: import('./words.js').Word, values?: Record<string, unknown>) => string} Translate
 * @typedef {<Name extends Operation>(name: Name, params: import('../../index.js').Params<Name>, signal?: AbortSignal)
 *   => Promise<import('../../index.js').Result<Name>>} Call
 * @typedef {{ code?: string, message: string }} Fault The core's have a code; a failure to reach it has none.
 * @typedef {{ call: Call, t: Translate, revision?: number, refresh(): void, onProgress(listener: (progress: Progress) =>
 *   void): () => void }} Core
 */

const RETRY_MS = 2000

export const CoreContext = createContext(/** @type {Core} */ ({}))
export const useCore = () => useContext(CoreContext)

/** @type {(rpc: Rpc, endpoint: string, payload: unknown, signal?: AbortSignal) => Promise<any>} */
async function send(rpc, endpoint, payload, signal) {
  const reply = await rpc.call('/repertoire', endpoint, payload, signal)
  const error = reply.error ?? reply.value.error
  if (error) throw Object.assign(new Error(error.message), { code: error.code })
  return reply.value.result
}

/**
 * @type {(rpc: Rpc, signal: AbortSignal, deliver: (event: { name: string, payload?: any }) => void) => Promise<void>}
 */
async function listen(rpc, signal, deliver) {
  let after
  let wasLost = false
  while (!signal.aborted) {
    try {
      const { serial, events } = await send(rpc, 'events', { after }, signal)
      if (wasLost) deliver({ name: 'reconnected' })
      events.forEach(deliver)
      after = serial
      wasLost = false
    } catch {
      // DSH may be restarting, and then counts its events anew.
      if (!wasLost && !signal.aborted) deliver({ name: 'disconnected' })
      after = undefined
      wasLost = true
      await new Promise((done) => setTimeout(done, RETRY_MS))
    }
  }
}

/**
 * `revision` rises whenever a result on screen may be stale.
 * @type {(rpc: Rpc, cwd: string | undefined, t: Translate) => Core}
 */
export function useConnection(rpc, cwd, t) {
  const [revision, setRevision] = useState(0)
  const link = useMemo(() => {
    /** @type {Set<(progress: Progress) => void>} */
    const watchers = new Set()
    return {
      watchers,
      call: /** @type {Call} */ ((name, params, signal) => send(rpc, name, { params, cwd }, signal)),
      refresh: () => setRevision((last) => last + 1),
      onProgress: /** @type {Core['onProgress']} */ (
        (listener) => (watchers.add(listener), () => watchers.delete(listener))
      ),
    }
  }, [rpc, cwd])
  useEffect(() => {
    const leaving = new AbortController()
    listen(rpc, leaving.signal, ({ name, payload }) =>
      name === 'progress' ? link.watchers.forEach((watcher) => watcher(payload)) : link.refresh(),
    )
    // Another program may have changed what no watcher reports, such as the memory.
    window.addEventListener('focus', link.refresh, { signal: leaving.signal })
    return () => leaving.abort()
  }, [rpc, link])
  return useMemo(() => ({ ...link, t, revision }), [link, t, revision])
}

/**
 * The result of an operation that only reads. The last result stays while the next loads, and one request at most is
 * under way, so that fast typing builds no queue. Without `params`, or in a hidden view, nothing is asked.
 * @template {Operation} Name
 * @param {Name} name
 * @param {import('../../index.js').Params<Name> | undefined} params
 * @returns {{ data?: import('../../index.js').Result<Name>, error?: Fault }}
 */
export function useQuery(name, params) {
  const { call, revision } = useCore()
  const [state, setState] = useState({})
  const queue = useRef(Promise.resolve())
  const encoded = JSON.stringify(params)
  useEffect(() => {
    if (revision === undefined) return
    let wanted = true
    queue.current = queue.current.then(async () => {
      if (!wanted) return
      const next =
        params &&
        (await call(name, params).then(
          (data) => ({ data }),
          (error) => ({ error }),
        ))
      setState(next ?? {})
    })
    return () => void (wanted = false)
  }, [call, revision, name, encoded])
  return state
}

/** Runs operations that change something, with their progress and failure, and then refreshes the page. */
export function useAction() {
  const { call, refresh, onProgress } = useCore()
  const [state, setState] = useState(
    /** @type {{ running?: Operation, error?: Fault, progress?: Progress, cancel?(): void }} */ ({}),
  )
  /**
   * Gives undefined if it failed.
   * @template {Operation} Name
   * @param {Name} name
   * @param {import('../../index.js').Params<Name>} params
   */
  async function run(name, params) {
    const controller = new AbortController()
    const started = { running: name, cancel: () => controller.abort() }
    setState(started)
    const stop = onProgress((progress) => progress.operation === name && setState({ ...started, progress }))
    try {
      const result = await call(name, params, controller.signal)
      setState({})
      return result
    } catch (error) {
      setState(controller.signal.aborted ? {} : { error: /** @type {Error} */ (error) })
    } finally {
      stop()
      refresh()
    }
  }
  return { ...state, busy: state.running !== undefined, run, clear: () => setState({}) }
}
