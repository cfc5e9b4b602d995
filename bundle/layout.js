// Where the package keeps its parts, for the loader and the build alike.
import { copyFileSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const packageRoot = dirname(dirname(fileURLToPath(import.meta.url)))
export const bundledDir = join(packageRoot, 'skills')

function usesMusl() {
  try {
    return process.platform === 'linux' && readFileSync('/proc/self/maps', 'latin1').includes('/ld-musl-')
  } catch {
    return false
  }
}

export const platform = `${process.platform}-${process.arch}${usesMusl() ? '-musl' : ''}`
export const prebuiltAddon = join(packageRoot, 'native', `repertoire.${platform}.node`)

const LIBRARY =
  process.platform === 'win32'
    ? 'repertoire_core.dll'
    : `librepertoire_core.${process.platform === 'darwin' ? 'dylib' : 'so'}`

/**
 * Copies the library that cargo built to `addon`. By rename, since overwriting a loaded addon crashes its process.
 * @param {string} outputDir such as `target/release`
 * @param {string} addon
 */
export function placeAddon(outputDir, addon) {
  const partial = `${addon}.${process.pid}.partial`
  mkdirSync(dirname(addon), { recursive: true })
  try {
    copyFileSync(join(outputDir, LIBRARY), partial)
    renameSync(partial, addon)
  } finally {
    rmSync(partial, { force: true })
  }
}
