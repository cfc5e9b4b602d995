import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { modelFolder } from '../helpers/encoder.js'
import { showPage, textOf } from './page.js'

let folder
beforeAll(async () => void (folder = await modelFolder()), 1_800_000)

test('the button installs the search model, with progress', async () => {
  let resume
  const resumed = new Promise((done) => (resume = done))
  // Serves the real model, and trickles the weights until their progress has been seen.
  const hub = createServer(({ url }, response) => {
    const bytes = readFileSync(join(folder, url.replace(/^.*\/resolve\/\w+\//, '')))
    if (!url.endsWith('.safetensors')) return response.end(bytes)
    let sent = 0
    response.writeHead(200, { 'content-length': bytes.length })
    const trickle = setInterval(() => response.write(bytes.subarray(sent, (sent += 100_000))), 50).unref()
    resumed.then(() => (clearInterval(trickle), response.end(bytes.subarray(sent))))
  })
  await once(hub.listen(0, '127.0.0.1'), 'listening')
  const { page, panel } = await showPage(
    {},
    {
      view: 'Settings',
      prepare(place) {
        place.defer(() => hub.close().closeAllConnections())
        return { env: { HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}` } }
      },
    },
  )

  const model = panel.getByRole('region', { name: 'Search by meaning' })
  await model.getByRole('button', { name: 'Install the model' }).click()
  await expect.poll(textOf(model)).toContain('Downloading model.safetensors')
  for (const name of ['Skills', 'Settings']) await page.getByRole('tab', { name }).click()
  expect(Number(await model.getByRole('progressbar').getAttribute('value'))).toBeLessThan(1)
  resume()
  await expect.poll(textOf(model), { timeout: 240_000 }).toMatch(/granite.* (\d+) of \1 skills embedded/)
}, 300_000)
