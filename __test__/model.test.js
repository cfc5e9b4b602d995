// Search by meaning, with the real model.
import { once } from 'node:events'
import { closeSync, cpSync, existsSync, openSync, readFileSync, readdirSync, rmSync, statSync, truncateSync, writeSync } from 'node:fs'
import { createServer } from 'node:http'
import { connect } from 'node:net'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { modelFolder } from './helpers/encoder.js'
import { skillText, testHome } from './helpers/index.js'

const DEFAULT = 'ibm-granite/granite-embedding-107m-multilingual'
const COMMIT = 'c0ffee'.padEnd(40, '0')
const SKILLS = {
  pets: 'Look after a sick dog or cat.',
  bread: 'Bake a sourdough loaf.',
  bicycle: 'Repair a flat tyre.',
}

let folder
beforeAll(async () => void (folder = await modelFolder()), 1_800_000)

function homeWith(skills = SKILLS) {
  const files = Object.entries(skills).map(([name, text]) => [`home/.dsh/skills/${name}/SKILL.md`, skillText(name, text)])
  return testHome({ 'home/.dsh/repertoire/config.json': '{"disabled_zones":["bundled"]}', ...Object.fromEntries(files) })
}

async function json(place, argv, options) {
  const { status, stdout, stderr } = await place.cli([...argv, '--json'], options)
  expect(status, stderr).toBe(0)
  return JSON.parse(stdout)
}

const first = async (place, query) => (await json(place, ['search', query])).items[0]?.name
const below = (root, ending) => readdirSync(root, { recursive: true }).filter((path) => path.endsWith(ending)).map((path) => join(root, path))

/** Serves the model as Hugging Face does. `alter(file, bytes, response)` may answer instead, and then returns true. */
async function startHub(place, alter = () => false) {
  const requests = []
  const server = createServer(({ url, headers }, response) => {
    requests.push({ url, range: headers.range })
    if (url === '/api/models/me/copy/revision/main') return response.end(JSON.stringify({ sha: COMMIT }))
    const file = /\/resolve\/[0-9a-f]{40}\/(.+)$/.exec(url)?.[1]
    if (!file) return response.writeHead(404).end()
    const whole = readFileSync(join(folder, file))
    const from = Number(/\d+/.exec(headers.range ?? '0'))
    const bytes = whole.subarray(from)
    if (alter(file, bytes, response)) return
    response.writeHead(from ? 206 : 200, { 'content-length': bytes.length }).end(bytes)
  })
  const url = await listen(place, server)
  return { requests, env: { HF_ENDPOINT: `${url}/` } }
}

async function listen(place, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  place.defer(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${server.address().port}`
}

describe('with a model', () => {
  test('stored vectors match those of sentence-transformers', async () => {
    const { skills } = JSON.parse(readFileSync(new URL('fixtures/vectors.json', import.meta.url), 'utf8'))
    const place = homeWith(Object.fromEntries(skills.map(({ name, description, repeat }) => [name, description.repeat(repeat)])))
    await json(place, ['model', 'install', folder])
    const stored = below(join(place.state, 'cache'), '.vectors1').flatMap((path) => {
      const bytes = new Int8Array(readFileSync(path)).subarray(12)
      return Array.from({ length: bytes.length / 404 }, (_, row) => [...bytes.subarray(row * 404 + 20, (row + 1) * 404)])
    })
    const cosine = (one, other) => one.reduce((sum, value, at) => sum + value * other[at], 0) / Math.hypot(...one) / Math.hypot(...other)
    expect(stored).toHaveLength(skills.length)
    for (const { name, vector } of skills) expect(Math.max(...stored.map((ours) => cosine(ours, vector))), name).toBeGreaterThan(0.999)
  })

  test('a running plugin finds by meaning from the install on, until the removal', async () => {
    const place = homeWith()
    const plugin = place.plugin()
    const best = async (query) => (await plugin.call('catalog.search', { query })).items[0]?.name
    expect(await best('我的小狗生病了')).toBeUndefined()

    expect(await json(place, ['model', 'install', folder])).toMatchObject({ installed: true, skills: 3, embedded: 3, problem: null })
    expect(await best('我的小狗生病了')).toBe('pets')
    expect(await best('my bike has a puncture')).toBe('bicycle')

    place.write({ 'home/.dsh/skills/roses/SKILL.md': skillText('roses', 'Prune and water flowers in a garden.') })
    await expect.poll(() => best('怎么给花园里的玫瑰浇水')).toBe('roses')
    await expect.poll(async () => (await json(place, ['model', 'status'])).embedded).toBe(4)

    expect(await json(place, ['model', 'remove'])).toEqual({ removed: true })
    expect(await best('我的小狗生病了')).toBeUndefined()
    expect([...below(place.state, '.safetensors'), ...below(place.state, '.vectors1')]).toEqual([])
  })

  test('memories are recalled by meaning, whether written before the install or after', async () => {
    const place = homeWith()
    const plugin = place.plugin()
    const recalled = async (query) => (await plugin.call('memory.recall', { query })).items[0]?.title
    await plugin.call('memory.remember', { kind: 'note', title: 'Allergy', content: 'She must never eat peanuts.' })
    await plugin.call('model.install', { name: folder })
    expect(await recalled('她对花生过敏')).toBe('Allergy')
    await plugin.call('memory.remember', { kind: 'note', title: 'Birthday', content: 'Her birthday is in March.' })
    await expect.poll(() => recalled('她的生日是什么时候')).toBe('Birthday')
    await plugin.call('model.remove', {})
    expect(below(place.state, '.vectors1')).toEqual([])
  })

  test('without their vectors skills are found by keywords, and installing again embeds them', async () => {
    const place = homeWith({ ...SKILLS, ...Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`filler-${n}`, `Topic ${n}.`])) })
    await json(place, ['model', 'install', folder])
    rmSync(join(place.state, 'cache'), { recursive: true })
    expect((await json(place, ['model', 'status'])).embedded).toBe(0)
    expect(await first(place, 'sourdough')).toBe('bread')
    expect((await json(place, ['model', 'install'])).embedded).toBe(43)
    expect(await first(place, '怎么烤面包')).toBe('bread')
  })

  test.each([
    ['weights cut short', 'model.safetensors', (path) => truncateSync(path, 1000)],
    ['a changed byte', 'model.safetensors', overwriteMiddle],
    ['a missing tokenizer', 'tokenizer.json', rmSync],
  ])('%s is reported, search goes on, and an install repairs it', async (_, file, damage) => {
    const place = homeWith()
    await json(place, ['model', 'install', folder])
    const plugin = place.plugin()
    expect((await plugin.call('catalog.search', { query: '怎么烤面包' })).items[0].name).toBe('bread')

    damage(below(join(place.state, 'model'), file)[0])
    for (const found of [await json(place, ['search', 'sourdough']), await plugin.call('catalog.search', { query: 'sourdough' })]) {
      expect(found).toMatchObject({ items: [{ name: 'bread' }], warning: expect.stringContaining(file) })
    }
    expect(await place.cli(['model', 'status'])).toMatchObject({ status: 1, stdout: expect.stringContaining('damaged') })

    await json(place, ['model', 'install'])
    expect((await plugin.call('catalog.search', { query: '怎么烤面包' })).items[0].name).toBe('bread')
  })

  test('a folder that holds no usable model is refused, and the installed one stays', async () => {
    const place = homeWith()
    await json(place, ['model', 'install', folder])
    cpSync(folder, join(place.workspace, 'other'), { recursive: true })
    place.write({ 'workspace/other/config.json': '{"model_type":"llama"}' })
    expect(await place.cli(['model', 'install', 'other'])).toMatchObject({ status: 1, stderr: expect.stringContaining('llama') })
    expect(await place.cli(['model', 'install', '.'])).toMatchObject({ status: 1, stderr: expect.stringContaining('config.json') })
    expect(await first(place, '怎么烤面包')).toBe('bread')
    expect(below(place.state, '.safetensors')).toHaveLength(1)
  })
})

describe('downloading', () => {
  test('resumes where a broken connection left off, reports progress, and asks for nothing afterwards', async () => {
    const place = homeWith()
    let state = 'cutting'
    const hub = await startHub(place, (file, bytes, response) => {
      if (file !== 'model.safetensors' || state === 'up') return false
      if (state === 'down') return response.writeHead(503).end()
      state = 'down'
      response.writeHead(200, { 'content-length': bytes.length }).write(bytes.subarray(0, 5000), () => response.socket.end())
      return true
    })
    expect(await place.cli(['model', 'install'], hub)).toMatchObject({ status: 1, stderr: expect.stringContaining('HTTP 503') })
    expect((await json(place, ['model', 'status'])).installed).toBe(false)

    state = 'up'
    hub.requests.length = 0
    const [plugin, stages] = [place.plugin(hub), new Set()]
    plugin.on('progress', ({ message }) => stages.add(message))
    expect(await plugin.call('model.install', {})).toMatchObject({ name: DEFAULT, embedded: 3 })
    await expect.poll(() => [...stages]).toEqual(['Downloading model.safetensors', 'Embedding skills'])
    await json(place, ['model', 'install'], hub)
    await plugin.call('catalog.search', { query: 'bread' })
    expect(hub.requests).toEqual([{ url: expect.stringMatching(`^/${DEFAULT}/resolve/d6cffd3.*/model.safetensors$`), range: 'bytes=5000-' }])
  })

  test('a mirror that serves other bytes is refused', async () => {
    const place = homeWith()
    const hub = await startHub(place, (file, bytes, response) => file === 'config.json' && response.end(`${bytes} `))
    expect(await place.cli(['model', 'install'], hub)).toMatchObject({ status: 1, stderr: expect.stringContaining('is not the one of') })
    expect(existsSync(join(place.state, 'model', 'model.json'))).toBe(false)
  })

  test('another model is pinned to its commit', async () => {
    const place = homeWith()
    const hub = await startHub(place)
    expect(await json(place, ['model', 'install', 'me/copy'], hub)).toMatchObject({ name: 'me/copy', revision: COMMIT })
    expect(await place.cli(['model', 'install', 'me/none'], hub)).toMatchObject({ status: 1, stderr: expect.stringContaining('HTTP 404') })
  })

  test('goes through the proxy of the environment, but for the hosts in NO_PROXY', async () => {
    const place = homeWith()
    const hub = await startHub(place)
    let uses = 0
    const proxy = createServer((_, response) => void (uses++, response.writeHead(404).end()))
    proxy.on('connect', (_, client) => {
      uses++
      const target = connect(new URL(hub.env.HF_ENDPOINT).port, '127.0.0.1')
      client.write('HTTP/1.1 200 OK\r\n\r\n')
      for (const [from, to] of [[client, target], [target, client]]) from.on('error', () => to.destroy()).pipe(to)
    })
    const env = { ...hub.env, HTTP_PROXY: await listen(place, proxy) }
    await place.cli(['model', 'install', 'me/none'], { env: { ...env, NO_PROXY: 'localhost, 127.0.0.1' } })
    expect([uses, hub.requests.length]).toEqual([0, 1])
    await place.cli(['model', 'install', 'me/none'], { env })
    expect(uses).toBe(1)
  })
})

function overwriteMiddle(path) {
  const file = openSync(path, 'r+')
  writeSync(file, 'damage', statSync(path).size >> 1)
  closeSync(file)
}
