import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { startWeb, testHome } from '../helpers/index.js'
import { showPage, textOf } from './page.js'

const configFile = (place) => join(place.state, 'config.json')
const saved = (place) => JSON.parse(readFileSync(configFile(place), 'utf8'))

test('every key shows its origin; a bad value is refused at its field, and a good one is in force at once', async () => {
  const { place, web, panel } = await showPage(
    {},
    { view: 'Settings', prepare: () => ({ env: { REPERTOIRE_MAX_BODY_LINES: '77' } }) },
  )
  const field = (key) => panel.getByRole('form', { name: key, exact: true })
  const { settings } = await place.plugin().call('config.show')
  await expect.poll(() => panel.locator('form label').allTextContents()).toEqual(settings.map(({ key }) => key))
  expect(await field('max_body_lines').innerText()).toContain('From the environment')
  expect(await field('max_body_lines').getByRole('textbox').inputValue()).toBe('77')

  const budget = field('menu_budget_chars')
  await budget.getByRole('textbox').fill('5')
  await budget.getByRole('textbox').press('Enter')
  expect(await budget.getByRole('alert').innerText()).toContain('at least 200')
  await budget.getByRole('textbox').fill('4000')
  await budget.getByRole('button', { name: 'Save' }).click()
  await expect.poll(textOf(budget)).toContain('From the file')

  await field('tools').getByRole('combobox').selectOption('full')
  await expect.poll(() => saved(place)).toMatchObject({ menu_budget_chars: 4000, tools: 'full' })
  const [{ tools }] = await web.prompt(await web.session(), 'Hello')
  expect(tools.map(({ name }) => name)).toContain('system_ping')

  await budget.getByRole('button', { name: 'Reset' }).click()
  await expect.poll(() => budget.getByRole('textbox').inputValue()).toBe('8000')
  expect(saved(place)).not.toHaveProperty('menu_budget_chars')
})

test('a token is stored for its owner alone, and is in no reply', async () => {
  const token = 'not-a-real-token-5f2c9a'
  const { place, page, panel, replies } = await showPage({}, { view: 'Settings' })
  const input = panel.locator('input[type=password]')
  await input.fill(token)
  await input.press('Enter')
  await expect.poll(() => input.getAttribute('placeholder')).toBe('Saved, and never shown')
  expect(await input.inputValue()).toBe('')
  for (const name of ['Memory', 'Sources', 'Skills', 'Settings']) {
    await Promise.all([page.waitForResponse(/repertoire\/(?!events)/), page.getByRole('tab', { name }).click()])
  }
  await input.waitFor()

  const texts = await Promise.all(replies)
  expect(texts.filter((text) => text.includes('"secret":true')).length).toBeGreaterThan(2)
  expect(texts.filter((text) => text.includes(token))).toEqual([])
  expect(readFileSync(configFile(place), 'utf8')).toContain(token)
  expect(statSync(configFile(place)).mode & 0o077).toBe(0)
})

test('the channel refuses another origin, and runs no script for anyone', async () => {
  const place = testHome()
  const web = await startWeb(place)
  const change = { params: { key: 'strict', value: true } }
  expect((await web.post('/repertoire', 'config.set', change, { origin: 'https://elsewhere.invalid' })).status).toBe(
    403,
  )
  expect(() => saved(place)).toThrow(/ENOENT/)
  expect((await web.post('/repertoire', 'config.set', change, { origin: web.url })).status).toBe(200)
  expect(saved(place).strict).toBe(true)

  const run = { params: { name: 'change-log-scribe', script: 'scripts/template.py', args: ['fix'] } }
  expect(await web.rpc('/repertoire', 'skill.run', run)).toMatchObject({ error: { code: 'forbidden' } })
})
