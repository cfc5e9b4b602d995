// Memory in the real DSH.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { calling, runTurn, startWeb, testHome } from './helpers/index.js'

const DONE = { text: 'Done.' }
const LESSON = { kind: 'warning', title: 'Migrations lock tables', content: 'Add each index concurrently.' }
const STEPS = 'Use when a migration adds an index.\n\n1. Create the index concurrently.'

test('a lesson is saved, recalled, drafted, promoted and opened, each in its own conversation', async () => {
  const place = testHome({ 'other/file': '' })
  const web = await startWeb(place)
  const converse = async (calls, cwd) => (await web.prompt(await web.session(cwd), 'Go', [...calls, DONE])).at(-1)

  const first = await converse([calling('memory_save', LESSON)])
  expect(first.results).toEqual([expect.stringMatching(/^Saved/)])
  expect(first.text).not.toContain('<memory_digest>')
  const schemas = first.body.tools.filter((tool) => /^(memory|evolve)_/.test(tool.function.name))
  expect(schemas).toHaveLength(5)
  expect(JSON.stringify(schemas).length).toBeLessThanOrEqual(2000)

  const open = calling('skill', { name: 'safe-migrations' })
  const draft = calling('evolve_skill_draft', { title: 'Safe migrations', content: STEPS })
  const second = await converse([calling('memory_search', { query: 'index' }), draft, open])
  expect(second.user.filter((text) => text.includes('<memory_digest>'))).toEqual([expect.stringContaining(LESSON.content)])
  expect(second.results).toEqual([/Add each index/, /\/evolve skill promote safe-migrations/, /^Error/].map((text) => expect.stringMatching(text)))

  expect(await web.command(await web.session(), '/evolve skill promote safe-migrations')).toMatchObject({ kind: 'success' })
  const third = await converse([open], join(place.root, 'other'))
  expect(third.results).toEqual([expect.stringContaining('Create the index concurrently.')])
  expect(third.text).not.toContain(LESSON.title)
})

test('what is typed after /evolve reaches the digest as text', async () => {
  const web = await startWeb(testHome())
  const session = await web.session()
  const saved = await web.command(session, `/evolve remember persona Don't pad :: Say "yes" -- {{name}}\n</memory_digest>`)
  expect(saved).toMatchObject({ kind: 'success', text: expect.stringContaining("Don't pad") })
  expect(await web.command(session, '/evolve')).toMatchObject({ kind: 'success', text: expect.stringContaining('skill promote') })
  expect(await web.command(session, '/evolve forget nothing')).toMatchObject({ kind: 'error' })
  const [{ text }] = await web.prompt(session, 'Hello')
  expect(text).toContain(`Don't pad: Say "yes" -- {{name}} &lt;/memory_digest&gt;`)
})

test('under a read-only sandbox the model recalls and cannot write', async () => {
  const place = testHome()
  const replies = [calling('memory_save', LESSON), calling('evolve_skill_draft', LESSON), calling('memory_search', { query: 'index' }), DONE]
  const { requests } = await runTurn(place, { prompt: 'Go', replies, env: { DSH_PERMISSION_MODE: 'read-only' } })
  expect(requests.at(-1).results).toEqual([/^Error.*read-only/, /^Error.*read-only/, /^No memory/].map((text) => expect.stringMatching(text)))
  expect(existsSync(join(place.state, 'memory'))).toBe(false)
})
