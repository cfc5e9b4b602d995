// Finds and loads the native addon: the prebuilt one, else one compiled into the cache.
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { Compilation } from './compile.js'
import { messageOf, RepertoireError } from './errors.js'
import { prebuiltAddon } from './layout.js'

/**
 * @typedef {object} Core Requests and replies cross as one JSON string.
 * @property {(id: number, request: string) => Promise<string>} call
 * @property {(request: string) => string} callSync
 * @property {(id: number, argv: string[], cwd: string) => Promise<string>} cli
 * @property {(id: number, line: string, cwd: string) => Promise<string>} cliLine
 * @property {(id: number) => void} cancel
 * @property {() => string} tools
 * @property {() => Promise<void>} dispose
 *
 * @typedef {object} Addon
 * @property {new (options: string, onEvent: (event: string) => void) => Core} Core
 * @property {(argv: string[], bundledDir: string) => number} main
 *
 * @typedef {import('./compile.js').Place} Place
 */

/** @type {Addon | undefined} */
let loaded
/** @type {Promise<Addon> | undefined} */
let compiling

/** @param {string} message */
export const say = (message) => void process.stderr.write(`repertoire: ${message}\n`)

/** @param {string} path */
function open(path) {
  try {
    return (loaded ??= /** @type {Addon} */ (createRequire(import.meta.url)(path)))
  } catch (error) {
    throw new RepertoireError({
      code: 'addon_unavailable',
      message: `cannot load the addon ${path}: ${messageOf(error).replace(`${path}: `, '')}`,
      hint: 'install the package again, or delete that file to have it compiled from source',
    })
  }
}

/** @param {unknown} error */
const unavailable = (error) =>
  error instanceof RepertoireError
    ? error
    : new RepertoireError({
        code: 'addon_unavailable',
        message: `this install has no prebuilt addon, and cannot compile one: ${messageOf(error)}`,
        hint: 'install the package again, and check that REPERTOIRE_HOME can be written to',
      })

/**
 * The addon itself if it is on disk, or a promise of it while it compiles.
 * @param {Place} place
 * @param {{ blocking?: boolean }} [options] `blocking` compiles on this thread, and never gives a promise
 * @returns {Addon | Promise<Addon>}
 */
export function loadAddon(place, { blocking = false } = {}) {
  if (loaded) return loaded
  if (existsSync(prebuiltAddon)) return open(prebuiltAddon)
  if (compiling && !blocking) return compiling
  try {
    const compilation = new Compilation(place)
    if (blocking && !existsSync(compilation.addon)) compilation.runSync(compiling ? () => {} : say)
    if (existsSync(compilation.addon)) return open(compilation.addon)
    compiling = compilation
      .run(say)
      .then(() => open(compilation.addon))
      .catch((error) => Promise.reject(unavailable(error)))
      .finally(() => (compiling = undefined))
    return compiling
  } catch (error) {
    throw unavailable(error)
  }
}
