// The pinned DSH that tests and benchmarks run, with the Node and pnpm that it needs.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join, resolve } from 'node:path'
import { packageRoot } from '../bundle/layout.js'
import { run } from './run.js'

const PINS = {
  dsh: '0.1.0-rc.8',
  tools: { node: '22.24.0', pnpm: '10.34.11' },
  // DSH accepts any later Cordis, but boots only with the versions that it was released with.
  overrides: {
    '@deepseek-ai/cordis': '4.0.1',
    '@deepseek-ai/cordis-plugin-group': '1.0.1',
    '@deepseek-ai/cordis-plugin-hmr': '1.0.16',
    '@deepseek-ai/cordis-plugin-include': '1.0.6',
    '@deepseek-ai/cordis-plugin-loader': '1.0.2',
    '@deepseek-ai/cordis-plugin-logger-console': '1.0.1',
    '@deepseek-ai/cordis-plugin-timer': '1.1.3',
    '@deepseek-ai/cosmokit': '1.8.2',
    '@deepseek-ai/schemastery': '3.18.1',
  },
}

const HOLD_SUBPACKAGES = `exports.hooks = { readPackage(manifest) {
  for (const dependencies of [manifest.dependencies, manifest.peerDependencies])
    for (const name in dependencies) if (name.startsWith('@deepseek-ai/dsh-')) dependencies[name] = '${PINS.dsh}'
  return manifest
} }
`

const root = resolve(process.env.TEST_DSH_HOST ?? join(packageRoot, '.cache', 'dsh'))
const tools = join(root, 'tools', 'node_modules')
const node = join(tools, 'node', 'bin', process.platform === 'win32' ? 'node.exe' : 'node')

export const host = {
  root,
  node,
  dsh: join(root, 'node_modules', '@deepseek-ai', 'dsh', 'lib', 'bin.js'),
  pnpm: join(tools, 'pnpm', 'bin', 'pnpm.cjs'),
  path: [dirname(node), join(tools, '.bin'), process.env.PATH].join(delimiter),
}

/** Installs the host, unless it is there already or TEST_DSH_HOST names one. */
export function installHost() {
  const stamp = join(root, 'pins.json')
  if (process.env.TEST_DSH_HOST || (existsSync(stamp) && readFileSync(stamp, 'utf8') === JSON.stringify(PINS))) return
  console.error(`installing DSH ${PINS.dsh} into ${root}`)
  rmSync(root, { recursive: true, force: true })
  mkdirSync(dirname(tools), { recursive: true })
  const write = (/** @type {string} */ path, /** @type {unknown} */ value) =>
    writeFileSync(join(root, path), JSON.stringify(value))

  write('tools/package.json', { private: true, dependencies: PINS.tools })
  run('npm', ['install', '--no-audit', '--no-fund', '--no-package-lock', '--loglevel=error'], { cwd: dirname(tools) })

  // pnpm does the rest, because npm spends minutes on DSH's peer dependencies.
  write('package.json', { private: true, dependencies: { '@deepseek-ai/dsh': PINS.dsh } })
  write('pnpm-workspace.yaml', {
    nodeLinker: 'hoisted',
    updateNotifier: false,
    onlyBuiltDependencies: ['@deepseek-ai/dsh-subprocess-local'],
    overrides: PINS.overrides,
  })
  writeFileSync(join(root, '.pnpmfile.cjs'), HOLD_SUBPACKAGES)
  run(node, [host.pnpm, 'install', '--no-frozen-lockfile', '--loglevel=error'], {
    cwd: root,
    env: { ...process.env, PATH: host.path },
  })
  write('pins.json', PINS)
}
