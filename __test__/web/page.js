// What the page's tests share.
import { expect } from 'vitest'
import { openSettings } from '../helpers/browser.js'
import { startWeb, testHome } from '../helpers/index.js'

/** Each line would run a script, load a file or hide the page if it took effect. */
export const HOSTILE = [
  '<script>window.compromised = true</script>',
  '<img src="/probe.png" onerror="window.compromised = true">',
  '<style>body { display: none }</style> <iframe src="/probe.html"></iframe>',
  '![tracker](/probe.png) [click](javascript:window.compromised=true)',
].join('\n\n')

export const textOf = (locator) => () => locator.innerText()

/** Our section in a fresh DSH. `files` fills the home; `prepare(place)` runs before DSH starts and may give its `env`. */
export async function showPage(files, { view, prepare, ...options } = {}) {
  const place = testHome(files)
  const web = await startWeb(place, { env: (await prepare?.(place))?.env })
  const browser = await openSettings(place, web, options)
  const { page, panel, errors, foreign } = browser
  const probes = []
  page.on('request', (request) => request.url().includes('/probe.') && probes.push(request.url()))
  await browser.showSection()
  if (view) await page.getByRole('tab', { name: view }).click()

  async function expectHarmless() {
    expect(await panel.locator('script, style, img, iframe, a').count()).toBe(0)
    expect({ compromised: await page.evaluate(() => window.compromised), probes, foreign, errors }).toEqual({
      probes: [],
      foreign: [],
      errors: [],
    })
  }
  return { ...browser, place, web, expectHarmless }
}
