// Compiles the addon into the cache, for an install that brought no prebuilt one.
import { spawn, spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join, resolve } from 'node:path'
import { messageOf, RepertoireError } from './errors.js'
import { packageRoot, placeAddon, platform } from './layout.js'

/** @typedef {{ env: NodeJS.ProcessEnv, home?: string }} Place */

const ARGUMENTS = ['build', '--release', '--lib', '--locked']
const PREBUILT_HINT =
  'or install a release, which needs no compiler: the npm package `dsh-repertoire`, or the git tag `release`'

/** A git install keeps its version number from commit to commit, so the sources themselves name the build. */
function sourceDigest() {
  const below = (/** @type {string} */ folder) =>
    readdirSync(join(packageRoot, folder), { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path))
  const hash = createHash('sha256')
  for (const path of ['Cargo.toml', 'Cargo.lock', 'build.rs', ...below('src'), ...below('skills')].sort()) {
    const file = join(packageRoot, path)
    if (statSync(file).isFile()) hash.update(`\0${path}\0`).update(readFileSync(file))
  }
  return hash.digest('hex').slice(0, 16)
}

/** One build of these sources. Processes that run it at once share the work through cargo's own lock. */
export class Compilation {
  /** @param {Place} place */
  constructor({ env, home }) {
    // The core decides where the home is, but there is no core to ask yet.
    const userHome = env.HOME || env.USERPROFILE || homedir()
    const root = home || env.REPERTOIRE_HOME || join(env.DSH_HOME || join(userHome, '.dsh'), 'repertoire')
    this.folder = resolve(
      root.replace(/^~(?=$|[\\/])/, () => userHome),
      'cache',
      'native',
      `${platform}-${sourceDigest()}`,
    )
    this.addon = join(this.folder, 'repertoire.node')
    this.log = join(this.folder, 'build.log')
    this.ownTarget = join(this.folder, 'target')
    this.target = resolve(env.CARGO_TARGET_DIR || this.ownTarget)
    this.env = env
    this.cargo = [...(env.PATH ?? env.Path ?? '').split(delimiter).filter(Boolean), join(userHome, '.cargo', 'bin')]
      .map((folder) => resolve(folder, process.platform === 'win32' ? 'cargo.exe' : 'cargo'))
      .find((path) => existsSync(path))
  }

  /** @param {(message: string) => void} say */
  async run(say) {
    const child = this.#start(spawn, say)
    const stop = () => child.kill()
    process.once('exit', stop)
    const error = await new Promise((settle) => {
      child.once('error', settle).once('exit', (status) => settle(status === 0 ? undefined : this.#lastWords()))
    })
    process.off('exit', stop)
    this.#finish(error)
  }

  /** @param {(message: string) => void} say */
  runSync(say) {
    const { status, error } = this.#start(spawnSync, say)
    this.#finish(error ?? (status === 0 ? undefined : this.#lastWords()))
  }

  /**
   * @template T
   * @param {(program: string, argv: string[], options: import('node:child_process').SpawnOptions) => T} launch
   * @param {(message: string) => void} say
   */
  #start(launch, say) {
    if (!this.cargo) {
      throw new RepertoireError({
        code: 'addon_unavailable',
        message: `this install has no prebuilt addon for ${platform}, and cargo is not on PATH to compile one`,
        hint: `install Rust from https://rustup.rs, ${PREBUILT_HINT}`,
      })
    }
    mkdirSync(this.folder, { recursive: true })
    const log = openSync(this.log, 'a')
    say(`no prebuilt addon for ${platform}; compiling it once, which takes a few minutes (log: ${this.log})`)
    try {
      const argv = [...ARGUMENTS, '--target-dir', this.target]
      return launch(this.cargo, argv, {
        cwd: packageRoot,
        env: this.env,
        stdio: ['ignore', log, log],
        windowsHide: true,
      })
    } finally {
      closeSync(log)
    }
  }

  #lastWords() {
    const lines = readFileSync(this.log, 'utf8').trim().split(/\r?\n/)
    return lines.findLast((line) => line.startsWith('error')) ?? (lines.at(-1) || 'cargo stopped')
  }

  /** @param {unknown} error */
  #finish(error) {
    // Another process may have finished first, and cleared the build folder under this one.
    if (!existsSync(this.addon)) {
      if (error) {
        throw new RepertoireError({
          code: 'addon_unavailable',
          message: `compiling the addon failed: ${messageOf(error)}`,
          hint: `read ${this.log}, ${PREBUILT_HINT}`,
        })
      }
      placeAddon(join(this.target, 'release'), this.addon)
    }
    try {
      rmSync(this.ownTarget, { recursive: true, force: true })
    } catch {
      // Only disk space is at stake.
    }
  }
}
