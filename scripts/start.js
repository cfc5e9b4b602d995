// Builds, adds this folder to DSH's web profile, and starts the pinned DSH. Arguments go to DSH.
import { packageRoot } from '../bundle/layout.js'
import { host, installHost } from './host.js'
import { run } from './run.js'

run(process.execPath, ['scripts/build.js'])
installHost()
const options = { env: { ...process.env, PATH: host.path } }
run(host.node, [host.dsh, 'plugin', '--profile', 'web', 'add', packageRoot], options)
run(host.node, [host.dsh, '--profile', 'web', ...process.argv.slice(2)], options)
