// Chromium on the settings page of a real DSH.
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { chromium } from 'playwright-core'

const WORDS = {
  en: { proceed: 'Continue', settings: 'Settings', section: 'Repertoire' },
  zh: { proceed: '继续', settings: '设置', section: '技能库' },
}

function executablePath() {
  const folders = process.env.PATH.split(delimiter)
  const onPath = ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  )
  const found = process.env.TEST_CHROMIUM ?? onPath.find((path) => existsSync(path))
  if (!found) throw new Error('no Chromium on PATH: install it, or set TEST_CHROMIUM')
  return found
}

/**
 * Opens DSH's settings, and gives the page, a function that shows our section, every RPC reply of ours, the page's
 * errors, and each request for another origin, none of which is let out.
 */
export async function openSettings(place, web, { language = 'en', colorScheme = 'light' } = {}) {
  const browser = await chromium.launch({ executablePath: executablePath(), args: ['--disable-gpu', '--disable-quic'] })
  place.defer(() => browser.close())
  const page = await browser.newPage({
    locale: language === 'zh' ? 'zh-CN' : 'en-US',
    colorScheme,
    viewport: { width: 1100, height: 860 },
  })
  const seen = { replies: [], errors: [], foreign: [] }
  page.on('pageerror', (error) => seen.errors.push(error.message))
  page.on(
    'response',
    (response) => response.url().includes('/repertoire/') && seen.replies.push(response.text().catch(() => '')),
  )
  await page.route(
    (url) => url.origin !== web.url,
    (route) => (seen.foreign.push(route.request().url()), route.abort()),
  )

  const words = WORDS[language]
  const button = (name) => page.getByRole('button', { name, exact: true })
  await page.addLocatorHandler(button(words.proceed), (notice) => notice.click())
  await page.goto(web.url)
  await button(words.settings).click()
  return { ...seen, page, showSection: () => button(words.section).click(), panel: page.getByRole('tabpanel') }
}
