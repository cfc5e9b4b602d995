import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { commit, skillText } from '../helpers/index.js'
import { HOSTILE, showPage, textOf } from './page.js'

const deploy = (step) => skillText('deploy', 'Ship the service to production.', `# Deploy\n\n${step}\n`)

async function installed() {
  const shown = await showPage({}, { view: 'Sources' })
  const { place, panel } = shown
  await commit(place, 'upstream', {
    'deploy/SKILL.md': deploy('Run the old step.\n-- a comment in SQL'),
    'deploy/scripts/go.js': 'console.log("went")',
  })
  await panel.getByRole('textbox').fill(pathToFileURL(join(place.root, 'upstream')).href)
  await panel.getByRole('button', { name: 'Install' }).click()
  await expect.poll(textOf(panel)).toMatch(/deploy\s*Installed\s*Has scripts[^]*Skills: 1/)
  const { file } = await place.plugin().call('skill.open', { name: 'deploy' })
  return { ...shown, file, click: (name) => panel.getByRole('button', { name, exact: true }).click() }
}

test('a source is installed, trusted, previewed as a diff, updated and removed', async () => {
  const { place, page, panel, file, click, expectHarmless } = await installed()

  await page.getByRole('tab', { name: 'Skills' }).click()
  await panel.getByRole('button', { name: /^deploy/ }).click()
  expect((await place.cli(['run', 'deploy', 'scripts/go.js'])).status).toBe(1)
  await panel.getByRole('switch', { name: 'Trust' }).click()
  await panel.getByRole('switch', { name: 'Trust', checked: true }).waitFor()
  expect((await place.cli(['run', 'deploy', 'scripts/go.js'])).stdout).toBe('went\n')

  await commit(place, 'upstream', { 'deploy/SKILL.md': deploy(`Run the new step.\n\n${HOSTILE}`) })
  await page.getByRole('tab', { name: 'Sources' }).click()
  await panel.getByRole('button', { name: 'Check for updates' }).press('Enter')
  await expect.poll(textOf(panel)).toMatch(/-Run the old step\.[^]*\+Run the new step\.[^]*\+<script>/)
  expect(await panel.locator('[data-sign="-"]').allTextContents()).toContain('--- a comment in SQL\n')
  await expectHarmless()
  expect(await page.evaluate(() => document.activeElement.textContent), 'the focus').toBe('Check for updates')
  expect(readFileSync(file, 'utf8')).toContain('old step')
  await click('Update')
  await expect.poll(textOf(panel)).toMatch(/deploy\s*Updated/)
  expect(readFileSync(file, 'utf8')).toContain('new step')

  await panel.getByRole('button', { name: /Skills: 1/ }).click()
  await click('Remove this source')
  await click('Remove')
  await expect.poll(textOf(panel)).toMatch(/deploy\s*Removed[^]*Nothing is installed/)
})

test("a conflict leaves the user's text until they settle it, and then says where it is kept", async () => {
  const { place, panel, file, click } = await installed()
  writeFileSync(file, deploy('Run my step.'))
  await commit(place, 'upstream', { 'deploy/SKILL.md': deploy('Run the new step.') })
  await click('Check for updates')
  await click('Update')
  await panel.getByRole('region', { name: 'Conflict deploy' }).waitFor()
  expect(readFileSync(file, 'utf8')).toBe(deploy('Run my step.'))

  await click('Take theirs')
  await expect.poll(textOf(panel)).toContain('Your version is kept in')
  await panel.getByRole('region', { name: 'Conflict deploy' }).waitFor({ state: 'detached' })
  expect(readFileSync(file, 'utf8')).toBe(deploy('Run the new step.'))
})

test('a source that is not there gets its cause, and what was typed stays', async () => {
  const { place, panel } = await showPage({}, { view: 'Sources' })
  const address = join(place.root, 'nowhere')
  await panel.getByRole('textbox').fill(address)
  await panel.getByRole('textbox').press('Enter')
  expect(await panel.getByRole('alert').innerText()).toContain('nowhere')
  expect(await panel.getByRole('textbox').inputValue()).toBe(address)
})
