// The settings page in Chromium against a real DSH.
//   node bench/page.js SKILLS_FOLDER
import { mkdirSync, symlinkSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { openSettings } from '../__test__/helpers/browser.js'
import { startWeb } from '../__test__/helpers/dsh.js'
import { createHome } from '../__test__/helpers/home.js'
import { installHost } from '../scripts/host.js'

/* global document, requestAnimationFrame */

/** In the page: the time from the next click to the first frame with a skill on it. */
function timeList() {
  globalThis.listed = new Promise((done) => {
    const check = (since) =>
      document.querySelector('.rp-card') ? done(performance.now() - since) : requestAnimationFrame(() => check(since))
    document.addEventListener('click', ({ timeStamp }) => check(timeStamp), { once: true })
  })
}

/** In the page: the time from each key press to the next frame. */
function timeKeys() {
  globalThis.delays = []
  document.addEventListener('keydown', ({ timeStamp }) =>
    requestAnimationFrame(() => globalThis.delays.push(performance.now() - timeStamp)),
  )
}

/**
 * With `skillsFolder` as the personal zone and an empty cache:
 *   list_ms             from the click on the section to the list on screen
 *   slowest_key_ms      the longest time from a key press to the next frame, while typing `query`
 */
export async function benchPage(skillsFolder, query = 'convert a table to a report') {
  installHost()
  const place = createHome()
  try {
    mkdirSync(dirname(place.personal))
    symlinkSync(resolve(skillsFolder), place.personal, 'junction')
    const { page, panel, showSection } = await openSettings(place, await startWeb(place))
    await page.evaluate(timeList)
    await showSection()
    const list_ms = await page.evaluate(() => globalThis.listed)

    // Typing is timed with results coming in, which is the heavier case for the page.
    const search = panel.getByRole('searchbox')
    await Promise.all([page.waitForResponse(/catalog\.search/, { timeout: 600_000 }), search.fill(query)])
    await search.clear()
    await page.evaluate(timeKeys)
    await search.pressSequentially(query, { delay: 80 })
    return { list_ms, slowest_key_ms: Math.max(...(await page.evaluate(() => globalThis.delays))) }
  } finally {
    await place.remove()
  }
}

if (process.argv[1] === import.meta.filename) console.log(await benchPage(process.argv[2]))
