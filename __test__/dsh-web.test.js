// The bundle in the real DSH's web profile, through its API.
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { calling, skillText, startWeb, testHome } from './helpers/index.js'

const PDF = 'Fill in and merge PDF forms.'
const SKILLS = {
  'home/.dsh/skills/pdf/SKILL.md': skillText('pdf', PDF),
  'home/.claude/skills/sheets/SKILL.md': skillText('sheets', 'Edit spreadsheets.'),
  'other/.dsh/skills/deploy/SKILL.md': skillText('deploy', 'Ship the other project.'),
}
const HOST_CATALOG = 'The following skills are available in this session'
const count = (text, part) => text.split(part).length - 1

test('each workspace gets its own menu, which follows the disk by differences', async () => {
  const place = testHome(SKILLS)
  const web = await startWeb(place)
  const [here, there] = [await web.session(), await web.session(join(place.root, 'other'))]
  const [first] = await web.prompt(here, 'Hello')
  const [, opened] = await web.prompt(there, 'Hello', [calling('skill', { name: 'deploy' }), { text: 'Done.' }])
  expect(first.text).toContain(PDF)
  expect(first.text).not.toContain(HOST_CATALOG)
  expect(first.text).not.toContain('Ship the other project.')
  expect(opened.results[0]).toContain('Instructions of deploy.')

  place.write({ 'home/.dsh/skills/slides/SKILL.md': skillText('slides', 'Build slide decks.') })
  const popup = async () => (await web.api('skill.list', { sessionId: here })).skills.map(({ name }) => name)
  await expect.poll(popup).toEqual(expect.arrayContaining(['pdf', 'sheets', 'slides']))
  const [later] = await web.prompt(here, 'Again')
  expect(later.body.messages.slice(0, first.body.messages.length)).toEqual(first.body.messages)
  expect([count(later.text, PDF), count(later.text, 'Build slide decks.')]).toEqual([1, 1])
})

test("a script sees the DSH_ variables that DSH's own shell tool gives", async () => {
  const place = testHome({ ...SKILLS, 'home/.dsh/skills/pdf/scripts/env.sh': 'echo "$DSH_HOME $DSH_SESSION_ID"' })
  const web = await startWeb(place)
  const session = await web.session()
  const run = calling('skill_run', { name: 'pdf', script: 'scripts/env.sh' })
  const [, { results }] = await web.prompt(session, 'Go', [run, { text: 'Done.' }])
  expect(results[0]).toContain(`${join(place.home, '.dsh')} ${session}`)
})

test("a conversation that began without the bundle trades DSH's catalog for the menu, and keeps it on resume", async () => {
  const place = testHome(SKILLS)
  const plain = await startWeb(place, { bundles: [] })
  const session = await plain.session()
  expect((await plain.prompt(session, 'FIRST WORDS'))[0].text).toContain(HOST_CATALOG)
  await plain.stop()

  for (const restart of ['installed', 'resumed']) {
    const web = await startWeb(place)
    const [{ text }] = await web.prompt(session, restart)
    expect(text).toContain('FIRST WORDS')
    expect([count(text, HOST_CATALOG), count(text, PDF), count(text, 'Edit spreadsheets.')]).toEqual([0, 1, 1])
    await web.stop()
  }
})

test("/repertoire is the command line, in the conversation's workspace", async () => {
  const place = testHome(SKILLS)
  const web = await startWeb(place)
  const session = await web.session(join(place.root, 'other'))
  expect(await web.command(session, '/repertoire list')).toMatchObject({
    kind: 'success',
    text: expect.stringMatching(/^NAME +ZONE[^\t]*\ndeploy +workspace/),
  })
  expect(await web.command(session, '/repertoire')).toMatchObject({
    kind: 'success',
    text: expect.stringContaining('forge'),
  })
  expect(await web.command(session, '/repertoire open "pfd"')).toMatchObject({
    kind: 'error',
    text: expect.stringContaining('pdf'),
  })
  await web.command(session, '/repertoire disable pdf')
  expect((await web.prompt(session, 'Hello'))[0].text).not.toContain(PDF)
})

test("a token typed in a command stays out of the conversation's log", async () => {
  const web = await startWeb(testHome())
  const sessionId = await web.session()
  const { kind } = await web.command(sessionId, '/evolve config set auth.token not-a-real-token-5f2c9a')
  const history = JSON.stringify(await web.api('session.history', { sessionId }))
  expect(kind).toBe('success')
  expect(history).toContain('evolve')
  expect(history).not.toContain('not-a-real-token')
})

test('a preset without skills gets no menu and none of our tools', async () => {
  const place = testHome(SKILLS)
  const web = await startWeb(place)
  const { sessionId } = await web.api('session.create', { cwd: place.workspace, agentPreset: 'minimal' })
  const [{ text, tools }] = await web.prompt(sessionId, 'Hello')
  expect(text).not.toContain(PDF)
  expect(tools.filter(({ name }) => /skill|catalog|memory/.test(name))).toEqual([])
})
