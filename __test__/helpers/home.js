// A throw-away HOME with a workspace, and the programs that run in it. Free of Vitest, so that benchmarks use it too.
import { spawn } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { packageRoot } from '../../bundle/layout.js'
import { createPlugin } from '../../index.js'

export { packageRoot }

/** The native `repertoire`; TEST_PROFILE=debug takes the debug build. */
export const binary = resolve(
  packageRoot,
  process.env.CARGO_TARGET_DIR ?? 'target',
  process.env.TEST_PROFILE ?? 'release',
  process.platform === 'win32' ? 'repertoire.exe' : 'repertoire',
)

const INHERITED = ['PATH', 'PATHEXT', 'SystemRoot', 'ComSpec', 'PYENV_ROOT']

/** The text of a SKILL.md; `extra` holds further frontmatter lines. */
export const skillText = (name, description, body = `# ${name}\n\nInstructions of ${name}.\n`, extra = '') =>
  `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n${extra && `${extra}\n`}---\n${body}`

/** Runs a program to its end, and gives `{ status, stdout, stderr }`. */
export function execute(program, argv, { input = '', ...options } = {}) {
  return new Promise((done, fail) => {
    const child = spawn(program, argv, { timeout: 110_000, killSignal: 'SIGKILL', ...options })
    const output = { stdout: '', stderr: '' }
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text))
    child.on('error', fail).on('close', (status) => done({ status, ...output }))
    child.stdin.on('error', () => {}).end(input)
  })
}

/** `files` maps paths below the root, such as `home/.dsh/skills/pdf/SKILL.md` or `workspace/notes.md`, to contents. */
export function createHome(files = {}, { parent = tmpdir() } = {}) {
  mkdirSync(parent, { recursive: true })
  const root = realpathSync.native(mkdtempSync(join(parent, 'repertoire-')))
  const [home, workspace, temporary] = ['home', 'workspace', 'tmp'].map((name) => join(root, name))
  for (const folder of [home, workspace, temporary]) mkdirSync(folder)
  const env = {
    ...Object.fromEntries(INHERITED.filter((name) => process.env[name]).map((name) => [name, process.env[name]])),
    HOME: home,
    USERPROFILE: home,
    TMPDIR: temporary,
    TEMP: temporary,
    LANG: 'C.UTF-8',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CEILING_DIRECTORIES: dirname(root),
  }
  const cleanups = []
  const place = {
    root,
    home,
    workspace,
    env,
    personal: join(home, '.dsh', 'skills'),
    state: join(home, '.dsh', 'repertoire'),
    write(more) {
      for (const [path, content] of Object.entries(more)) {
        mkdirSync(dirname(join(root, path)), { recursive: true })
        writeFileSync(join(root, path), content)
      }
    },
    /** A plugin that sees only this home. */
    plugin(options) {
      const plugin = createPlugin({ cwd: workspace, ...options, env: { ...env, ...options?.env } })
      place.defer(() => plugin.dispose())
      return plugin
    },
    /** Runs the native binary. */
    cli: (argv, options) => execute(binary, argv, { cwd: workspace, ...options, env: { ...env, ...options?.env } }),
    defer: (cleanup) => void cleanups.push(cleanup),
    async remove() {
      while (cleanups.length > 0) await cleanups.pop()()
      rmSync(root, { recursive: true, force: true, maxRetries: 5 })
    },
  }
  place.write(files)
  return place
}
