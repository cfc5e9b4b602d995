// The official MCP client against the real binary.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { ListRootsRequestSchema, ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js'
import { expect, test } from 'vitest'
import { binary, skillText, testHome } from './helpers/index.js'
import { connect } from './helpers/mcp.js'

const personal = (folder, name = folder) => ({ [`home/.dsh/skills/${folder}/SKILL.md`]: skillText(name, `About ${name}.`) })
const files = {
  'home/.dsh/skills/pdf-forms/SKILL.md': skillText('pdf-forms', 'Fill in the fields of a PDF form.'),
  'home/.dsh/skills/pdf-forms/references/fields.md': '字段 list',
  'home/.dsh/skills/pdf-forms/assets/logo.png': Buffer.from([0x89, 0x50, 0, 0xff]),
  'home/.dsh/skills/secret/SKILL.md': skillText('secret', 'Fill in a PDF form in secret.', '# Secret\n', 'disable-model-invocation: true'),
}
const names = async (client) => (await client.listTools()).tools.map(({ name }) => name)
const hotNames = async (client) => (await names(client)).filter((name) => name.startsWith('skill__'))

test('the default tools are four, small and read-only', async () => {
  const { client } = await connect(testHome(files))
  const { tools } = await client.listTools()
  expect(tools.map(({ name }) => name)).toEqual(['skill_search', 'skill_load', 'skill_list', 'skill_read'])
  expect(JSON.stringify(tools).length).toBeLessThanOrEqual(2000)
  expect(tools.map(({ annotations }) => annotations.readOnlyHint)).toEqual([true, true, true, true])
})

test('search, load, list and read serve a skill, and never a hidden one', async () => {
  const place = testHome(files)
  const { client, text } = await connect(place)
  expect(await text('skill_search', { query: '填写表格', english: 'fill a PDF form' })).toMatch(/^- pdf-forms: Fill/)
  expect(await text('skill_search', { query: `PDF form ${'😀'.slice(0, 1)}` })).toContain('pdf-forms')
  const loaded = await text('skill_load', { name: 'pdf-forms' })
  for (const part of ['Instructions of pdf-forms', join(place.personal, 'pdf-forms'), 'references/fields.md']) expect(loaded).toContain(part)
  expect(await text('skill_list', { pattern: 'PDF' })).toBe('- pdf-forms: Fill in the fields of a PDF form.\n1 of 1 shown.')
  expect(await text('skill_read', { name: 'pdf-forms', path: 'references/fields.md' })).toBe('字段 list')
  const { content } = await client.callTool({ name: 'skill_read', arguments: { name: 'pdf-forms', path: 'assets/logo.png' } })
  expect(content).toMatchObject([{ type: 'resource', resource: { blob: 'iVAA/w==', mimeType: 'image/png' } }])
  expect(await text('skill_search', { query: 'secret' })).not.toContain('in secret')
})

test('a failure sets isError and says what to do', async () => {
  const { client, text } = await connect(testHome(files))
  for (const [name, args, said] of [
    ['skill_load', { name: 'pdf-form' }, 'did you mean `pdf-forms`?'],
    ['skill_load', { name: 'secret' }, 'no skill named `secret`'],
    ['skill_load', {}, 'missing field `name`'],
    ['skill_search', { query: 7 }, 'it takes query, english, limit'],
    ['skill_read', { name: 'pdf-forms', path: '../secret/SKILL.md' }, 'outside the skill'],
    ['skill_run', { name: 'pdf-forms' }, 'there is no tool `skill_run`'],
  ]) {
    expect(await client.callTool({ name, arguments: args })).toMatchObject({ isError: true, content: [{ text: expect.stringContaining(said) }] })
  }
  expect(await text('skill_list', {})).toContain('pdf-forms')
})

test("--tools skilldock offers SkillDock's names and parameters", async () => {
  const place = testHome(files)
  const { client, text } = await connect(place, { tools: 'skilldock' })
  expect(await names(client)).toEqual(['find_skills', 'load_skill', 'read_skill_asset', 'list_installed_skills'])
  expect(await text('find_skills', { task: 'PDF form' })).toContain('pdf-forms')
  expect(await text('load_skill', { skill: 'pdf-forms' })).toContain('Instructions of pdf-forms')
  expect(await text('read_skill_asset', { skill: 'pdf-forms', path: 'references/fields.md' })).toBe('字段 list')
  expect(await text('list_installed_skills', {})).toContain('"id":"personal:pdf-forms"')
  expect((await client.callTool({ name: 'load_skill', arguments: {} })).content[0].text).toContain('missing field `skill`')

  await place.cli(['hot', 'add', 'pdf-forms'])
  expect(await text('find_skills', { task: 'PDF form' })).not.toContain('pdf-forms')
  expect(await text('find_skills', { task: 'PDF form', include_hot: true })).toContain('pdf-forms')
})

test('--tools memory adds the five memory tools, unless memory is off', async () => {
  const place = testHome(files)
  const { client, text } = await connect(place, { tools: 'memory' })
  const { tools } = await client.listTools()
  expect(tools.slice(4).map(({ name, annotations }) => [name, annotations.readOnlyHint])).toEqual([
    ['memory_search', true],
    ['memory_save', false],
    ['memory_update', false],
    ['memory_delete', false],
    ['evolve_skill_draft', false],
  ])
  expect(JSON.stringify(tools.slice(4)).length).toBeLessThanOrEqual(2000)
  await text('memory_save', { kind: 'note', title: 'Ports', content: 'Staging listens on 8443.' })
  expect(await text('memory_search', { query: 'staging' })).toContain('8443')
  await place.cli(['config', 'set', 'memory.enabled', 'false'])
  expect(await names(client)).toHaveLength(4)
})

test("another process's HOT change is announced, and the skill is its own tool", async () => {
  const place = testHome(files)
  const { client, text } = await connect(place)
  let announced = 0
  client.setNotificationHandler(ToolListChangedNotificationSchema, () => void announced++)
  await client.listTools()
  await place.cli(['hot', 'add', 'pdf-forms'])
  await expect.poll(() => announced, { timeout: 20_000 }).toBe(1)
  expect(await text('skill__pdf_forms', {})).toContain('Instructions of pdf-forms')
  await place.cli(['hot', 'remove', 'pdf-forms'])
  await expect.poll(() => announced, { timeout: 20_000 }).toBe(2)
  expect(await hotNames(client)).toEqual([])
})

test('HOT names that collide, run long or are not ASCII are valid and stable', async () => {
  const skills = ['a_b', 'a-b', '周报', '月报', 'x'.repeat(64), `${'x'.repeat(63)}y`]
  const place = testHome(Object.assign({}, ...skills.map((name) => personal(name))))
  const { client, text } = await connect(place)
  let known = []
  for (const skill of skills) {
    await place.cli(['hot', 'add', skill])
    const now = await hotNames(client)
    const added = now.filter((name) => !known.includes(name))
    expect([now.length, added]).toEqual([known.length + 1, [expect.stringMatching(/^skill__[a-z0-9_]{1,40}$/)]])
    expect(await text(added[0], {})).toContain(`Instructions of ${skill}.`)
    known = now
  }
  expect(known).toContain('skill__a_b')
})

test("the workspace is the client's root, and follows it", async () => {
  const place = testHome({ '项目 one/.dsh/skills/first/SKILL.md': skillText('first', 'Own.'), 'two/.dsh/skills/second/SKILL.md': skillText('second', 'Own.') })
  let root = '项目 one'
  const prepare = (client) => client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(join(place.root, root)).href }] }))
  const { client, text } = await connect(place, { capabilities: { roots: { listChanged: true } }, prepare })
  expect(await text('skill_list', { pattern: 'Own.' })).toBe('- first: Own.\n1 of 1 shown.')
  root = 'two'
  await client.sendRootsListChanged()
  await expect.poll(() => text('skill_list', { pattern: 'Own.' })).toBe('- second: Own.\n1 of 1 shown.')
  place.write({ 'two/.claude/skills/third/SKILL.md': skillText('third', 'Own.') })
  await expect.poll(() => text('skill_list', { pattern: 'Own.' }), { timeout: 20_000 }).toContain('third')
})

test('a cancelled call gets no result, and the next is served', async () => {
  const many = Array.from({ length: 300 }, (_, index) => personal(`skill-${index}`))
  const { client, text } = await connect(testHome(Object.assign({}, files, ...many)))
  const errors = []
  client.onerror = (error) => errors.push(error)
  const controller = new AbortController()
  const cancelled = client.callTool({ name: 'skill_search', arguments: { query: 'form' } }, undefined, { signal: controller.signal })
  controller.abort()
  await expect(cancelled).rejects.toThrow()
  expect(await text('skill_search', { query: 'PDF form' })).toContain('pdf-forms')
  expect(errors).toEqual([])
})

test.each([0, 1])('exits when stdin closes after %i requests, with only JSON-RPC on stdout', async (count) => {
  const place = testHome({ 'home/.dsh/skills/bad/SKILL.md': 'broken' })
  const server = spawn(binary, ['serve'], { cwd: place.workspace, env: place.env })
  let stdout = ''
  server.stdout.on('data', (data) => (stdout += data))
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } }
  server.stdin.end(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`.repeat(count))
  expect(await once(server, 'close')).toEqual([0, null])
  expect(stdout.split('\n').filter(Boolean).map((line) => JSON.parse(line).result.serverInfo.name)).toEqual(Array(count).fill('repertoire'))
})

test('a request past a limit is refused by name, and the next is served', async () => {
  const { text } = await connect(testHome())
  await expect(text('skill_search', { query: 'a'.repeat(17 << 20) })).rejects.toThrow('16 MiB')
  await expect(text('skill_search', { query: Array(600_000).fill(0) })).rejects.toThrow('500,000 values')
  expect(await text('skill_search', { query: `skill-smith ${'",['.repeat(600_000)}` })).toContain('skill-smith')
})
