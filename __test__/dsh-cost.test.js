// What the bundle adds to a real DSH request stays bounded.
import { expect, test } from 'vitest'
import { runTurn, skillText, testHome } from './helpers/index.js'

const FILLER = 'Keeps the layout and the numbering as they were. Use when someone asks for one to be checked or brought up to date. '

test.each([
  [25, 12_000],
  [80, 12_000],
  [200, 12_000],
  [2000, 8000],
])('with %i skills, the menu, suggestions and tools take at most %i characters', async (count, most) => {
  const names = Array.from({ length: count }, (_, index) => `a-skill-of-ordinary-length-${index}`)
  const describe = (index) => `Rewrites kind${index} and sort${index} reports. ${FILLER.repeat(2)}`
  const place = testHome(Object.fromEntries(names.map((name, index) => [`home/.dsh/skills/${name}/SKILL.md`, skillText(name, describe(index))])))
  const plugin = place.plugin()
  // So that the suggestion does not depend on how soon a busy machine builds the index.
  await plugin.call('catalog.search', { query: 'report' })
  const { requests } = await runTurn(place, { prompt: 'Rewrite my kind17 sort17 report', replies: [{ text: 'Done.' }] })

  const ours = plugin.tools().map(({ name }) => name)
  const tools = JSON.stringify(requests[0].body.tools.filter((tool) => ours.includes(tool.function.name)))
  const messages = requests[0].user.filter((text) => text.startsWith('<skill_')).join('')
  expect(messages).toContain(`- ${names[17]}: Rewrites kind17`)
  expect(tools.length).toBeLessThanOrEqual(3000)
  expect(tools.length + messages.length).toBeLessThanOrEqual(most)
})
