// The privacy mode `ask`, through the real DSH's approval service.
import { expect, test } from 'vitest'
import { calling, otherPlugin, runTurn, testHome } from './helpers/index.js'

const SECRET = `ghp_${'a1B2c3'.repeat(6)}`

test.for([
  ['agrees', 'allowed-once', true],
  ['declines', 'rejected', false],
  ['cannot be asked', 'unavailable', false],
])("a model's secret is stored only on a yes: the person %s", async ([, answer, isKept]) => {
  const place = testHome()
  const patch = otherPlugin(
    place,
    `ctx.on('approval/request', async ({ reason }) => (console.error(reason), '${answer}'))`,
    [],
  )
  const replies = [
    calling('memory_save', { kind: 'note', title: 'Plain', content: 'Nothing to ask about.' }),
    calling('memory_save', { kind: 'note', title: 'Access', content: `The token is ${SECRET}`, keep_secrets: true }),
    { text: 'Done.' },
  ]
  const { stderr } = await runTurn(place, {
    prompt: 'Remember',
    patch,
    replies,
    env: { REPERTOIRE_MEMORY_PRIVACY_MODE: 'ask' },
  })
  expect(stderr).toMatch(/^Found .*token.*\?\n$/)
  const { items } = await place.plugin().call('memory.timeline')
  expect(items.map(({ content }) => content.includes(SECRET))).toEqual([isKept, false])
})
