#!/usr/bin/env node
// The npm package's `repertoire` command: the Rust command line, through the addon.
import { loadAddon } from '../bundle/addon.js'
import { messageOf } from '../bundle/errors.js'
import { bundledDir } from '../bundle/layout.js'

try {
  const addon = await loadAddon({ env: process.env })
  process.exitCode = addon.main(process.argv.slice(2), bundledDir)
} catch (error) {
  process.stderr.write(`error: ${messageOf(error)}\n`)
  process.exitCode = 1
}
