// The real default model, downloaded once by the binary itself and kept for tests and benchmarks.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createHome, packageRoot } from './home.js'

const NETWORK = /^(HF_ENDPOINT|SSL_CERT_(FILE|DIR)|(HTTPS?|ALL|NO)_PROXY)$/i

/** The folder of the model's files, as `repertoire model install FOLDER` takes it. */
export async function modelFolder() {
  const [place, home] = [createHome(), join(packageRoot, '.cache', 'encoder')]
  try {
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK.test(name)))
    const { status, stderr } = await place.cli(['model', 'install', '--home', home], { env, timeout: 1_800_000 })
    if (status !== 0) throw new Error(`cannot get the model:\n${stderr}`)
    return join(home, 'model', JSON.parse(readFileSync(join(home, 'model', 'model.json'), 'utf8')).id)
  } finally {
    await place.remove()
  }
}
