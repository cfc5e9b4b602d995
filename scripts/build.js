// Builds the binary and the addon, and puts the addon where index.js finds it.
//   --debug       an unoptimised build
//   --if-missing  do nothing if there is an addon already
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { packageRoot, placeAddon, prebuiltAddon } from '../bundle/layout.js'
import { run } from './run.js'

const { values } = parseArgs({ options: { debug: { type: 'boolean' }, 'if-missing': { type: 'boolean' } } })
if (!values['if-missing'] || !existsSync(prebuiltAddon)) {
  run('cargo', values.debug ? ['build'] : ['build', '--release'])
  placeAddon(
    resolve(packageRoot, process.env.CARGO_TARGET_DIR ?? 'target', values.debug ? 'debug' : 'release'),
    prebuiltAddon,
  )
}
