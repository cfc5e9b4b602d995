import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { git, testHome } from '../helpers/index.js'
import { HOSTILE, showPage, textOf } from './page.js'

const titles = (panel) => () => panel.getByRole('list', { name: 'Timeline' }).locator('button strong').allTextContents()
const remember = (plugin, title, content) =>
  plugin.call('memory.remember', { kind: 'note', title, content, global: true })

test('records are listed, searched, forgotten and restored, and hostile ones stay text', async () => {
  const title = '<img src="/probe.png">'
  const { panel, expectHarmless } = await showPage(
    {},
    {
      view: 'Memory',
      async prepare(place) {
        await remember(place.plugin(), 'Migrations', 'Take a backup before altering a table.')
        await remember(place.plugin(), title, HOSTILE)
      },
    },
  )
  await expect.poll(titles(panel)).toEqual([title, 'Migrations'])
  await panel.getByRole('button', { name: /^<img/ }).click()
  await expect.poll(textOf(panel)).toContain('<script>')
  await expectHarmless()

  await panel.getByRole('searchbox').fill('backup')
  await expect.poll(titles(panel)).toEqual(['Migrations'])
  await panel.getByRole('button', { name: 'Forget Migrations' }).click()
  await expect.poll(titles(panel)).toEqual([])
  await panel.getByLabel('State').selectOption('forgotten')
  await panel.getByRole('button', { name: 'Restore Migrations' }).click()
  await expect.poll(titles(panel)).toEqual([])
  await panel.getByLabel('State').selectOption('active')
  await expect.poll(titles(panel)).toEqual([title, 'Migrations'])
})

test('a draft is read, promoted into the menu and demoted', async () => {
  const draft = {
    title: 'Safe migrations',
    description: 'Alter tables without losing data.',
    content: 'Take a backup first.',
  }
  const { web, panel } = await showPage(
    {},
    { view: 'Memory', prepare: (place) => place.plugin().call('memory.skill_draft', draft) },
  )
  const menu = async () => (await web.prompt(await web.session(), 'Hello'))[0].text
  await panel.getByRole('button', { name: /^safe-migrations/ }).click()
  await expect.poll(textOf(panel)).toContain('Take a backup first.')

  await panel.getByRole('button', { name: 'Promote safe-migrations' }).click()
  await panel.getByRole('button', { name: 'Demote safe-migrations' }).waitFor()
  expect(await menu()).toContain(draft.description)
  await panel.getByRole('button', { name: 'Demote safe-migrations' }).click()
  await panel.getByRole('button', { name: 'Promote safe-migrations' }).waitFor()
  expect(await menu()).not.toContain(draft.description)
})

async function inConflict() {
  const elsewhere = testHome()
  const remote = join(elsewhere.root, 'remote.git')
  await git(elsewhere, '.', 'init', '--bare', '-b', 'main', remote)
  const other = elsewhere.plugin()
  const { id, path } = await remember(other, 'Editor', 'Uses ed.')
  await other.call('memory.connect', { url: remote })

  const { place, panel } = await showPage({}, { view: 'Memory' })
  await panel.getByRole('textbox', { name: 'URL of a git repository' }).fill(remote)
  await panel.getByRole('button', { name: 'Connect' }).click()
  await expect.poll(titles(panel)).toEqual(['Editor'])

  const here = (await place.plugin().call('memory.show', { id })).path
  for (const [home, file, editor] of [
    [elsewhere, path, 'vi'],
    [place, here, 'emacs'],
  ]) {
    writeFileSync(file, readFileSync(file, 'utf8').replace('Uses ed.', `Uses ${editor}.`))
    await git(home, join(home.state, 'memory'), 'commit', '-am', 'Edit by hand')
  }
  await other.call('memory.sync')
  await panel.getByRole('button', { name: 'Sync' }).click()
  await expect.poll(textOf(panel)).toMatch(/On this machine[^]*Uses emacs\.[^]*On the remote[^]*Uses vi\./)
  return { panel, here }
}

test('memory connects to a remote, syncs, and settles a conflict', async () => {
  const { panel, here } = await inConflict()
  expect(await panel.locator('[data-sign="+"]').allTextContents()).toEqual(['Uses emacs.\n', 'Uses vi.\n'])
  expect(await panel.getByRole('alert').allInnerTexts()).toEqual([expect.stringContaining('Settle each file')])
  await panel.getByRole('button', { name: 'Take theirs' }).click()
  await panel.getByRole('region', { name: 'Conflicts' }).waitFor({ state: 'detached' })
  expect(readFileSync(here, 'utf8')).toContain('Uses vi.')
  expect(await panel.getByRole('alert').count()).toBe(0)
})

test('a conflict is merged by hand in the file that the page names, once its markers are gone', async () => {
  const { panel, here } = await inConflict()
  expect(await panel.innerText()).toContain(here)
  await panel.getByRole('button', { name: 'Use my merge' }).click()
  await expect.poll(textOf(panel)).toContain('still has conflict markers')

  writeFileSync(here, readFileSync(here, 'utf8').replace(/<{7}[^]*>{7}.*/, 'Uses emacs and vi.'))
  await panel.getByRole('button', { name: 'Use my merge' }).click()
  await panel.getByRole('region', { name: 'Conflicts' }).waitFor({ state: 'detached' })
  expect(readFileSync(here, 'utf8')).toContain('Uses emacs and vi.')
})
