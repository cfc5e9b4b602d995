// The package as users get it, outside the checkout: a tarball with an addon, and a git URL without one.
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { platform, prebuiltAddon } from '../bundle/layout.js'
import { host } from '../scripts/host.js'
import { addBundle, createHome, execute, packageRoot, runTurn, skillText, startWeb, testHome } from './helpers/index.js'

const PDF = { 'home/.claude/skills/pdf/SKILL.md': skillText('pdf', 'Only Repertoire finds this one.') }
const FOR_HOST = { 'home/.dsh/skills/sheets/SKILL.md': skillText('sheets', 'Edit spreadsheets.') }
const HELLO = { prompt: 'Hello', replies: [{ text: 'Done.' }] }
const manifest = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8'))

async function succeed(program, argv, options) {
  const { status, stdout, stderr } = await execute(program, argv, {
    shell: program === 'npm' && process.platform === 'win32',
    ...options,
  })
  expect(status, stdout + stderr).toBe(0)
  return stdout
}

let shelf, tarball, gitUrl
beforeAll(async () => {
  shelf = createHome()
  const packed = await succeed('npm', ['pack', '--json', '--pack-destination', shelf.root], { cwd: packageRoot })
  const [{ filename, files }] = Object.values(JSON.parse(packed)).flat()
  tarball = join(shelf.root, filename)

  // As the real repository: the addon is ignored on the main branch, and added on the tag `release`.
  for (const path of [...files.map((file) => file.path), '.gitignore'])
    cpSync(join(packageRoot, path), join(shelf.workspace, path))
  // Without these, npm would fetch the whole tool chain before it packs the clone.
  shelf.write({ 'workspace/package.json': JSON.stringify({ ...manifest, devDependencies: undefined }) })
  const git = (...argv) =>
    succeed(
      'git',
      ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'core.compression=0', ...argv],
      { cwd: shelf.workspace, env: shelf.env },
    )
  for (const line of [
    'init -b main',
    'add .',
    'commit -m sources',
    'checkout --detach',
    'add -f native',
    'commit -m addons',
    'tag release',
    'checkout main',
  ]) {
    await git(...line.split(' '))
  }
  gitUrl = `git+${pathToFileURL(shelf.workspace)}`
})
afterAll(() => shelf.remove())

/** Installs into the workspace, and gives a function that runs the package's command. */
async function install(place, client, spec) {
  place.write({ 'workspace/package.json': '{"private": true}' })
  const options = { cwd: place.workspace, env: place.env }
  if (client === 'npm')
    await succeed('npm', ['install', '--offline', '--no-audit', '--no-fund', '--no-update-notifier', spec], options)
  else
    await succeed(host.node, [host.pnpm, 'add', '--config.update-notifier=false', spec], {
      ...options,
      env: { ...place.env, PATH: host.path },
    })
  const command = join(place.workspace, 'node_modules', manifest.name, manifest.bin.repertoire)
  return (argv, env) =>
    execute(process.execPath, [command, ...argv], { ...options, env: { ...place.env, PATH: '', ...env } })
}

test('the package has no install scripts and no dependencies', () => {
  expect(Object.keys(manifest.scripts).filter((name) => /install|prepare/.test(name))).toEqual([])
  expect(Object.keys(manifest).filter((key) => /dependencies/i.test(key))).toEqual(['devDependencies'])
})

test.for([
  ['npm', 'tarball'],
  ['npm', 'release tag'],
  ['pnpm', 'release tag'],
])('%s installs the %s, which runs without cargo', async ([client, route]) => {
  const repertoire = await install(testHome(PDF), client, route === 'tarball' ? tarball : `${gitUrl}#release`)
  expect(await repertoire(['list'])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/pdf[^]*skill-smith/),
    stderr: '',
  })
})

test('DSH adds the tarball to any profile, and boots with its own catalog if the addon is damaged', async () => {
  const place = testHome({ ...PDF, ...FOR_HOST })
  const profile = (name) => join(place.home, '.dsh', 'profiles', name)
  await addBundle(place, 'demo', tarball)
  expect(JSON.parse(readFileSync(join(profile('demo'), 'package.json'), 'utf8')).dsh.profile.bundles).toContain(
    manifest.name,
  )
  expect((await runTurn(place, { ...HELLO, bundles: [tarball] })).requests[0].text).toContain(
    'Only Repertoire finds this one.',
  )

  writeFileSync(
    join(profile('headless'), 'node_modules', manifest.name, 'native', `repertoire.${platform}.node`),
    'damaged',
  )
  const { status, stderr, requests } = await runTurn(place, { ...HELLO, bundles: [tarball] })
  expect(status).toBe(0)
  expect(stderr).toMatch(
    /^repertoire: DSH keeps its own skill catalog: cannot load the addon .*install the package again.*\n$/,
  )
  expect(requests[0].text).toMatch(/<available_skills>[^]*Edit spreadsheets/)
})

test('from git without cargo, the command says what to install', async () => {
  const repertoire = await install(testHome(), 'pnpm', gitUrl)
  expect(await repertoire(['list'])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/no prebuilt addon[^]*rustup\.rs/),
  })
})

// A real build takes minutes, so these put a script in cargo's place, which delivers the addon that is already built.
describe.skipIf(process.platform === 'win32')('from git with a compiler', () => {
  function standInCargo(place, first = '') {
    const cargo = join(place.root, 'tools', 'cargo')
    const library = `librepertoire_core.${process.platform === 'darwin' ? 'dylib' : 'so'}`
    mkdirSync(dirname(cargo))
    writeFileSync(
      cargo,
      `#!/bin/sh\nset -e\ntest -f Cargo.lock -a -f src/lib.rs\n${first}\nfor target; do :; done\nmkdir -p "$target/release"\ncp '${realpathSync(prebuiltAddon)}' "$target/release/${library}"\n`,
    )
    chmodSync(cargo, 0o755)
    return { PATH: dirname(cargo) + delimiter + host.path }
  }

  test('the first use compiles into the cache and says so; the next does neither', async () => {
    const place = testHome(PDF)
    const repertoire = await install(place, 'npm', gitUrl)
    expect(await repertoire(['list'], standInCargo(place))).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('compiling it once'),
    })
    expect(await repertoire(['list'])).toMatchObject({ status: 0, stdout: expect.stringContaining('pdf'), stderr: '' })
    const [build] = readdirSync(join(place.state, 'cache', 'native'))
    expect(existsSync(join(place.state, 'cache', 'native', build, 'target'))).toBe(false)
  })

  test("a failed build is reported in the compiler's words", async () => {
    const place = testHome()
    const repertoire = await install(place, 'pnpm', gitUrl)
    const { status, stderr } = await repertoire(
      ['list'],
      standInCargo(place, 'echo "error: linker cc not found" >&2; exit 101'),
    )
    expect({ status, stderr }).toEqual({
      status: 1,
      stderr: expect.stringMatching(/linker cc not found[^]*build\.log/),
    })
  })

  test('DSH web boots while it compiles, and a turn waits for the menu and the tools', async () => {
    const place = testHome(PDF)
    const gate = join(place.root, 'gate')
    const web = await startWeb(place, {
      bundles: [gitUrl],
      env: standInCargo(place, `until test -e '${gate}'; do sleep 0.05; done`),
    })
    const session = await web.session()
    const turn = web.prompt(session, 'Hello')
    await expect.poll(async () => (await web.api('session.list', {})).items[0].running).toBe(true)
    expect(web.output()).toContain('compiling it once')
    writeFileSync(gate, '')
    const [{ text, tools }] = await turn
    expect(text).toContain('Only Repertoire finds this one.')
    expect(tools.map(({ name }) => name)).toContain('skill_run')
  })
})
