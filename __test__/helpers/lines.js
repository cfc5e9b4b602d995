// A client for `repertoire --io`.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { binary } from './home.js'

/** Gives a function that calls an operation, one call at a time. The process ends with the home. */
export function connectLines(place, [program, ...argv] = [binary, '--io']) {
  const child = spawn(program, argv, { cwd: place.workspace, env: place.env, stdio: ['pipe', 'pipe', 'inherit'] })
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  const closed = once(child, 'close')
  place.defer(() => (child.stdin.end(), closed))
  return async (method, params) => {
    child.stdin.write(`${JSON.stringify({ id: 1, method, params })}\n`)
    const { ok, result, error } = JSON.parse((await replies.next()).value)
    if (!ok) throw new Error(error.message)
    return result
  }
}
