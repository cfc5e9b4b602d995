import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { execute, packageRoot, skillText, testHome } from './helpers/index.js'

const PDF = { 'home/.dsh/skills/pdf/SKILL.md': skillText('pdf', 'Fill in and merge PDF forms.') }
const HANGS = {
  ...PDF,
  'home/.dsh/skills/pdf/scripts/hang.js':
    "require('fs').writeFileSync(process.argv[2], ''); setInterval(() => {}, 1000)",
}
const names = ({ items }) => items.map(({ name }) => name)

test('start emits the menu before it resolves, and compaction emits it again', async () => {
  const plugin = testHome(PDF).plugin()
  const menus = []
  const off = plugin.on('catalog.menu', ({ menu }) => menus.push(menu))
  await plugin.start()
  expect(menus).toEqual([expect.stringContaining('Fill in and merge PDF forms.')])
  await plugin.handle('session.compact', {})
  off()
  await plugin.handle('session.boot', {})
  expect(menus).toEqual([menus[0], menus[0]])
})

test('call needs no start, and callSync gives the same result', async () => {
  const plugin = testHome(PDF).plugin()
  const listed = await plugin.call('catalog.ls')
  expect(names(listed)).toContain('pdf')
  expect(plugin.callSync('catalog.ls')).toEqual(listed)
})

test('a listener that throws or rejects harms neither the call nor the next listener', async () => {
  const plugin = testHome(PDF).plugin()
  const opened = []
  plugin.on('skill.engage', () => JSON.parse('{'))
  plugin.on('skill.engage', () => Promise.reject(new Error('later')))
  plugin.on('skill.engage', ({ name }) => opened.push(name))
  expect(await plugin.call('skill.open', { name: 'pdf' })).toMatchObject({ name: 'pdf' })
  expect(opened).toEqual(['pdf'])
})

test.for([
  ['skill.open', { name: 'pfd' }, 'not_found', /pfd[^]*pdf/],
  ['skill.open', { name: 7 }, 'invalid_params', /name/],
  ['skill.open', { name: 7n }, 'invalid_params', /BigInt/],
  ['skill.open', { name: 'half \ud83d' }, 'not_found', /half/],
  ['skill.peek', { name: 'pdf', path: '../../x' }, 'outside_skill', /\.\./],
  ['no.such', {}, 'unknown_operation', /no\.such/],
])('%s with %o fails with %s, from call and callSync alike', async ([operation, params, code, message]) => {
  const plugin = testHome(PDF).plugin()
  const failure = expect.objectContaining({ code, message: expect.stringMatching(message) })
  await expect(plugin.call(operation, params)).rejects.toEqual(failure)
  expect(() => plugin.callSync(operation, params)).toThrow(failure)
  expect(names(await plugin.call('catalog.ls'))).toContain('pdf')
})

test('a bad configuration fails calls, and names the nearest key', async () => {
  const plugin = testHome().plugin({ config: { stirct: true } })
  await expect(plugin.call('catalog.ls')).rejects.toMatchObject({
    code: 'invalid_config',
    message: expect.stringContaining('strict'),
  })
})

test('a call takes its own caller and workspace', async () => {
  const place = testHome({
    ...PDF,
    'other/.dsh/skills/deploy/SKILL.md': skillText('deploy', 'Ship the other project.'),
  })
  const plugin = place.plugin()
  expect(names(await plugin.call('catalog.ls', {}, { cwd: join(place.root, 'other') }))).toContain('deploy')
  expect(names(await plugin.call('catalog.ls'))).not.toContain('deploy')
  await expect(plugin.call('skill.disable', { name: 'pdf' }, { caller: 'model' })).rejects.toMatchObject({
    code: 'forbidden',
  })
})

test.for(['abort', 'dispose'])('%s stops a running script', async (how) => {
  const place = testHome(HANGS)
  const plugin = place.plugin()
  const controller = new AbortController()
  const started = join(place.root, 'started')
  const params = { name: 'pdf', script: 'scripts/hang.js', args: [started], timeout: 600 }
  const outcome = plugin.call('skill.run', params, { signal: controller.signal }).catch((error) => error)
  await expect.poll(() => existsSync(started)).toBe(true)
  await (how === 'abort' ? controller.abort() : plugin.dispose())
  expect(await outcome).toMatchObject({ code: 'cancelled' })
})

test('a disposed plugin refuses calls, and can be disposed again', async () => {
  const plugin = testHome().plugin()
  await plugin.start()
  await plugin.dispose()
  await expect(plugin.call('system.ping')).rejects.toMatchObject({ code: 'disposed' })
  await plugin.dispose()
})

test('a skill added later arrives as catalog.changed', async () => {
  const place = testHome()
  const plugin = place.plugin()
  await plugin.start()
  const changed = new Promise((done) => plugin.on('catalog.changed', done))
  place.write(PDF)
  await changed
  await expect.poll(async () => names(await plugin.call('catalog.ls'))).toContain('pdf')
})

test('an idle plugin lets Node exit, in a worker too', async () => {
  const place = testHome(PDF)
  const use = `const { createPlugin } = await import(${JSON.stringify(pathToFileURL(join(packageRoot, 'index.js')))})
    const plugin = createPlugin()
    plugin.on('catalog.changed', () => {})
    await plugin.start()
    console.log((await plugin.call('skill.open', { name: 'pdf' })).name)`
  place.write({
    'use.mjs': use,
    'main.mjs': `import { Worker } from 'node:worker_threads'\nnew Worker('./use.mjs')\n${use}`,
  })
  expect(await execute(process.execPath, ['main.mjs'], { cwd: place.root, env: place.env })).toEqual({
    status: 0,
    stdout: 'pdf\npdf\n',
    stderr: '',
  })
})

test("the package's command is the native one", async () => {
  const place = testHome(PDF)
  for (const argv of [['open', 'pdf'], ['open', 'pfd'], ['--no-such-flag']]) {
    const throughNode = await execute(process.execPath, [join(packageRoot, 'bin', 'repertoire.js'), ...argv], {
      env: place.env,
      cwd: place.workspace,
    })
    expect(throughNode).toEqual(await place.cli(argv))
  }
})
