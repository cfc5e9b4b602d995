// Sets up whatever is missing, builds, and runs the tests.
//   (no arguments)  the Rust tests, then every Vitest file but the browser's
//   --web           the browser's
//   FILTER...       only the Vitest files that match
// TEST_PROFILE=debug tests an unoptimised build.
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { packageRoot } from '../bundle/layout.js'
import { run } from './run.js'

const given = process.argv.slice(2)
const vitest = join(packageRoot, 'node_modules', 'vitest', 'vitest.mjs')
const changedAt = (/** @type {string} */ path) =>
  statSync(join(packageRoot, path), { throwIfNoEntry: false })?.mtimeMs ?? 0

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json'))
  run('npm', ['ci', '--include=dev', '--no-audit', '--no-fund'])
run(process.execPath, ['scripts/build.js', ...(process.env.TEST_PROFILE === 'debug' ? ['--debug'] : [])])
if (given.length === 0) run('cargo', ['test'])
run(process.execPath, [
  vitest,
  'run',
  '--project',
  given.includes('--web') ? 'web' : 'node',
  ...given.filter((part) => part !== '--web'),
])
