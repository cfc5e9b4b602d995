import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { skillText } from '../helpers/index.js'
import { HOSTILE, showPage, textOf } from './page.js'

const SKILLS = {
  'home/.dsh/skills/pdf/SKILL.md': skillText(
    'pdf',
    'Fill in and merge PDF forms.',
    '# Forms\n\nSee [the guide](references/guide.md) and [nothing](missing.md).\n',
  ),
  'home/.dsh/skills/pdf/references/guide.md': 'GUIDE TEXT',
  'home/.claude/skills/sheets/SKILL.md': skillText('sheets', 'Edit spreadsheets, and merge their cells.'),
}
const names = (panel) => () => panel.getByRole('list', { name: 'Skills' }).locator('button strong').allTextContents()

test('search ranks as for the model, the zone filters, and the list follows the disk', async () => {
  const { place, panel } = await showPage(SKILLS)
  await expect.poll(names(panel)).toEqual(expect.arrayContaining(['pdf', 'sheets', 'skill-smith']))

  const ranking = await place.plugin().call('catalog.search', { query: 'merge cells', limit: 30 }, { caller: 'model' })
  await panel.getByRole('searchbox').pressSequentially('merge cells')
  await expect.poll(names(panel)).toEqual(ranking.items.map(({ name }) => name))
  await panel.getByRole('searchbox').clear()
  await panel.getByLabel('Zone').selectOption('personal')
  await expect.poll(names(panel)).toEqual(['pdf'])

  place.write({ 'home/.dsh/skills/slides/SKILL.md': skillText('slides', 'Build slide decks.') })
  rmSync(join(place.personal, 'pdf'), { recursive: true })
  await expect.poll(names(panel)).toEqual(['slides'])
})

test("the page shows the current workspace's skills", async () => {
  const { place, web, page, panel } = await showPage({
    'workspace/.claude/skills/local/SKILL.md': skillText('local', 'Only in this project.'),
  })
  await expect.poll(names(panel)).toContain('skill-smith')
  expect(await names(panel)()).not.toContain('local')
  await web.api('workspace.create', { path: place.workspace })
  await page.reload()
  await page.getByRole('button', { name: 'Settings', exact: true }).click()
  await page.getByRole('button', { name: 'Repertoire', exact: true }).click()
  await expect.poll(names(panel)).toContain('local')
})

test('broken and shadowed skills come first, with cause and fix', async () => {
  const { panel } = await showPage({
    ...SKILLS,
    'home/.dsh/skills/torn/SKILL.md': '---\nname: torn\n',
    'home/.claude/skills/pdf/SKILL.md': skillText('pdf', 'Another one.'),
  })
  await expect
    .poll(textOf(panel))
    .toMatch(/torn\s*Broken[^]*never closed[^]*Fix: [^]*pdf\s*Shadowed[^]*Fix: [^]*claude:pdf[^]*change-log-scribe/)
})

test("a skill shows its text, files, findings, uses and verdicts, and its switches change the model's menu", async () => {
  const { place, web, page, panel } = await showPage(SKILLS)
  await place.cli(['open', 'pdf'])

  await panel.getByRole('button', { name: /^pdf/ }).press('Enter')
  await panel.getByRole('heading', { name: 'Forms' }).waitFor()
  await panel.getByRole('button', { name: 'references/guide.md' }).click()
  await expect
    .poll(textOf(panel))
    .toMatch(/Uses: 1[^]*GUIDE TEXT[^]*missing\.md[^]*DSH\s+Loads[^]*Claude Code\s+Does not load/)

  await panel.getByRole('switch', { name: 'HOT' }).press('Space')
  await panel.getByRole('switch', { name: 'HOT', checked: true }).waitFor()
  await panel.getByRole('switch', { name: 'Enable sheets' }).press('Space')
  await panel.getByRole('switch', { name: 'Enable sheets', checked: false }).waitFor()
  expect(await page.evaluate(() => document.activeElement.ariaLabel)).toBe('Enable sheets')

  await panel.getByRole('button', { name: 'Show text' }).click()
  const [{ user }] = await web.prompt(await web.session(), 'Hello')
  const menu = user.find((text) => text.includes('Fill in and merge'))
  await expect.poll(() => panel.getByRole('region', { name: 'The text that the model gets' }).textContent()).toBe(menu)
  expect(menu).toMatch(/pdf[^]*change-log-scribe/)
  expect(menu).not.toContain('sheets')
})

test('a file that is not text is no error', async () => {
  const { panel } = await showPage({ ...SKILLS, 'home/.dsh/skills/pdf/logo.png': Buffer.from([0x89, 0x50, 0, 0xff]) })
  await panel.getByRole('button', { name: /^pdf/ }).click()
  await panel.getByRole('button', { name: 'logo.png' }).click()
  await expect.poll(textOf(panel)).toContain('This file is not text')
  expect(await panel.getByRole('alert').count()).toBe(0)
})

test('hostile text in a skill stays text', async () => {
  const { panel, expectHarmless } = await showPage({
    'home/.dsh/skills/evil/SKILL.md': skillText('evil', HOSTILE, HOSTILE),
    'home/.dsh/skills/evil/page.html': HOSTILE,
  })
  await panel.getByRole('button', { name: /^evil/ }).click()
  await panel.getByRole('button', { name: 'page.html', exact: true }).click()
  await panel.getByRole('button', { name: 'Show text' }).click()
  await expect.poll(textOf(panel.getByRole('region', { name: 'Instructions' }))).toContain('<script>')
  await expect.poll(textOf(panel.getByRole('region', { name: 'page.html' }))).toContain('<script>')
  await expectHarmless()
})

test('a large catalog is drawn a page at a time, and search reaches all of it', async () => {
  const many = Array.from({ length: 500 }, (_, index) => [
    `home/.dsh/skills/task-${index}/SKILL.md`,
    skillText(`task-${index}`, `Routine number ${index}.`),
  ])
  const { panel } = await showPage({
    ...Object.fromEntries(many),
    'home/.dsh/skills/zebra/SKILL.md': skillText('zebra', 'Count stripes.'),
  })
  await expect.poll(names(panel)).toHaveLength(30)
  await panel.getByRole('button', { name: 'Show more' }).click()
  await expect.poll(names(panel)).toHaveLength(60)
  await panel.getByRole('searchbox').fill('stripes')
  await expect.poll(names(panel)).toEqual(['zebra'])
})
