// Runs one step of a script, and ends the script if the step fails.
import { spawnSync } from 'node:child_process'
import { packageRoot } from '../bundle/layout.js'

/**
 * @param {string} program
 * @param {string[]} argv
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(program, argv, options) {
  // On Windows npm is a batch file, which only a shell can start.
  const shell = program === 'npm' && process.platform === 'win32'
  const { status, error } = spawnSync(program, argv, { cwd: packageRoot, stdio: 'inherit', shell, ...options })
  if (status === 0) return
  console.error(`error: \`${[program, ...argv].join(' ')}\` failed${error ? `: ${error.message}` : ''}`)
  if (error && program === 'cargo') console.error('hint: install Rust from https://rustup.rs')
  process.exit(status ?? 1)
}
