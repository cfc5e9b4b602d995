// What holds in every view.
import { expect, test } from 'vitest'
import { skillText, startWeb } from '../helpers/index.js'
import { showPage, textOf } from './page.js'

const VIEWS = ['Skills', 'Sources', 'Memory', 'Settings']

test('in Chinese and the dark theme, the arrow keys move through the four views', async () => {
  const { place, page, panel, errors } = await showPage({}, { language: 'zh', colorScheme: 'dark' })
  await page.getByRole('tab', { name: '技能' }).focus()
  for (const name of ['来源', '记忆', '设置']) {
    await page.keyboard.press('ArrowRight')
    await page.getByRole('tabpanel', { name }).waitFor()
  }
  for (const { key } of (await place.plugin().call('config.show')).settings) {
    expect(await panel.getByRole('form', { name: key, exact: true }).locator('p').first().innerText(), key).toMatch(
      /\p{Script=Han}/u,
    )
  }
  const [red] = (await panel.evaluate((element) => getComputedStyle(element).color)).match(/\d+/)
  expect(Number(red)).toBeGreaterThan(200)
  expect(errors).toEqual([])
})

test("in Chinese, a rule or an error's code is said in Chinese above the core's English", async () => {
  const { page, panel } = await showPage(
    {
      'home/.dsh/skills/torn/SKILL.md': '---\nname: torn\n',
      'home/.dsh/skills/pdf/SKILL.md': skillText('pdf', 'Fill in and merge PDF forms.', '# PDF\n\n[gone](gone.md)\n'),
    },
    { language: 'zh' },
  )
  await panel.getByRole('button', { name: /^pdf/ }).click()
  await expect.poll(textOf(panel)).toMatch(/缺少结尾的 ---。\n.*never closed[^]*链接指向的文件不存在。\n.*gone\.md/)
  await page.getByRole('tab', { name: '设置' }).click()
  const budget = panel.getByRole('textbox', { name: 'menu_budget_chars' })
  await budget.fill('5')
  await budget.press('Enter')
  expect(await panel.getByRole('alert').innerText()).toMatch(/^配置有误。\n.*at least 200/)
})

test('a broken configuration is said once in each view, until the file is mended', async () => {
  const file = 'home/.dsh/repertoire/config.json'
  const { place, page, panel } = await showPage({ [file]: '{"menu_budget_char": 5}' })
  for (const name of VIEWS) {
    await page.getByRole('tab', { name }).click()
    await expect.poll(() => panel.getByRole('alert').allInnerTexts()).toEqual([expect.stringContaining('did you mean')])
  }
  place.write({ [file]: '{"menu_budget_chars": 500}' })
  // As on the way back from an editor.
  await page.evaluate(() => window.dispatchEvent(new Event('focus')))
  expect(await panel.getByRole('textbox', { name: 'menu_budget_chars' }).inputValue()).toBe('500')
})

test('the page says when DSH is gone, and catches up when it is back', async () => {
  const { place, web, panel } = await showPage({})
  await expect.poll(textOf(panel)).toContain('skill-smith')
  await web.stop()
  await expect.poll(textOf(panel)).toContain('DSH does not answer')
  place.write({ 'home/.dsh/skills/slides/SKILL.md': skillText('slides', 'Build slide decks.') })
  await startWeb(place, { port: new URL(web.url).port })
  await expect.poll(textOf(panel)).toContain('Build slide decks.')
})

test('what was typed outlasts a look at another view, and a view catches up when it is shown again', async () => {
  const { place, page, panel } = await showPage({})
  await panel.getByRole('searchbox').fill('decks')
  await expect.poll(textOf(panel)).toContain('No skill matches')
  await page.getByRole('tab', { name: 'Memory' }).click()
  place.write({ 'home/.dsh/skills/slides/SKILL.md': skillText('slides', 'Build slide decks.') })
  await page.getByRole('tab', { name: 'Skills' }).click()
  await expect.poll(textOf(panel)).toContain('Build slide decks.')
  expect(await panel.getByRole('searchbox').inputValue()).toBe('decks')
})

test('in a narrow window and with long names, nothing runs over the edge', async () => {
  const long = `a${'-very'.repeat(25)}-long-name`
  const { page, panel } = await showPage({
    [`home/.dsh/skills/${long}/SKILL.md`]: skillText(long, long),
    [`home/.dsh/skills/${long}/${long}.md`]: '',
  })
  await page.setViewportSize({ width: 420, height: 860 })
  await panel.getByRole('button', { name: /^a-very/ }).click()
  const ready = ['Where it loads', 'Nothing is installed', 'Nothing is remembered', 'memory.privacy_mode']
  for (const [index, name] of VIEWS.entries()) {
    await page.getByRole('tab', { name }).click()
    await expect.poll(textOf(panel)).toContain(ready[index])
    const overhanging = await page.locator('.rp').evaluate((section) => {
      const edge = section.getBoundingClientRect().right + 1
      return [...section.querySelectorAll('*')]
        .filter((element) => element.getBoundingClientRect().right > edge)
        .map((element) => element.outerHTML.slice(0, 80))
    })
    expect(overhanging, name).toEqual([])
  }
})
