// The manual stays true: its commands run, and its links lead somewhere.
import { existsSync, readFileSync, readdirSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { commit, git } from './helpers/git.js'
import { binary, execute, packageRoot, skillText, testHome } from './helpers/index.js'

const pages = ['README.md', 'README.zh-CN.md', ...readdirSync(join(packageRoot, 'docs')).filter((name) => name.endsWith('.md')).map((name) => `docs/${name}`)]
const read = (page) => readFileSync(join(packageRoot, page), 'utf8')
const commandsOf = (page) =>
  [...read(page).matchAll(/^```(?:console|sh)?\n(.*?)^```/gms)].flatMap(([, block]) => block.match(/(?<=^|^\$ )repertoire .*/gm) ?? [])
const withoutRemarks = (commands) => commands.map((command) => command.replace(/\s+#.*/, ''))

test.skipIf(process.platform === 'win32').each(pages.filter((page) => commandsOf(page).length > 0))('the commands of %s run in order', async (page) => {
  const place = testHome()
  // The remotes that the manual names are repositories in this home.
  await commit(place, 'kit', { 'skills/pdf/SKILL.md': skillText('pdf', 'Merge and split PDF files, and fill in forms.') })
  await git(place, '.', 'init', '--bare', 'memory.git')
  for (const [folder, url] of [['kit', 'https://github.com/acme/kit.git'], ['memory.git', 'git@example.com:me/memory.git']]) {
    await git(place, '.', 'config', '--global', `url.${pathToFileURL(join(place.root, folder))}.insteadOf`, url)
  }
  const env = { ...place.env, PATH: `${dirname(binary)}${delimiter}${place.env.PATH}`, GIT_ALLOW_PROTOCOL: 'file' }
  for (const command of commandsOf(page)) {
    const { status, stderr } = await execute('sh', ['-c', command], { cwd: place.workspace, env })
    expect({ command, status, stderr: status === 0 ? '' : stderr }).toEqual({ command, status: 0, stderr: '' })
  }
})

test('every link leads to a file, and to a heading in it', () => {
  const anchorsOf = (page) => read(page).match(/(?<=^#+ ).*/gm).map((title) => title.toLowerCase().replace(/[^\p{L}\p{N} -]/gu, '').replaceAll(' ', '-'))
  const dead = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page
        return !existsSync(join(packageRoot, target)) || (anchor && !anchorsOf(target).includes(anchor))
      })
      .map(([link]) => `${page}: ${link}`),
  )
  expect(dead).toEqual([])
})

test('the Chinese README has the commands, pages and figures of the English one', () => {
  const outline = (page) => ({
    commands: withoutRemarks(commandsOf(page)),
    pages: read(page).match(/docs\/[\w/.]+/g),
    figures: read(page).match(/(?<=\*\*)\d[\d,.]*/g),
  })
  expect(outline('README.zh-CN.md')).toEqual(outline('README.md'))
})
