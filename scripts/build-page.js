// Joins bundle/page into bundle/client.js, the one plain script that DSH serves. It is committed, so that a git install
// needs no build step.
//   --check  fail if the committed script is out of date
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'esbuild'
import { packageRoot } from '../bundle/layout.js'

const target = join(packageRoot, 'bundle', 'client.js')
const { outputFiles } = await build({
  absWorkingDir: packageRoot,
  entryPoints: ['bundle/page/index.jsx'],
  bundle: true,
  write: false,
  format: 'cjs',
  target: 'es2022',
  charset: 'utf8',
  jsx: 'automatic',
  loader: { '.css': 'text' },
  packages: 'external',
  banner: {
    js: `// Generated from bundle/page by \`npm run build:page\`. Do not edit.
window.__ModuleLoader__.load({ id: "dsh-repertoire", factory(require) {
const module = { exports: {} };`,
  },
  footer: { js: 'return module.exports;\n} });' },
})

if (!process.argv.includes('--check')) {
  writeFileSync(target, outputFiles[0].text)
} else if (readFileSync(target, 'utf8') !== outputFiles[0].text) {
  console.error('error: bundle/client.js is out of date\nhint: run `npm run build:page`')
  process.exitCode = 1
}
