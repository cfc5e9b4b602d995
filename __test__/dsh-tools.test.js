// The model's tools in the real DSH, under its sandbox.
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { calling, runTurn, skillText, testHome } from './helpers/index.js'

const SKILL = {
  'home/.dsh/skills/kit/SKILL.md': skillText('kit', 'Scripts for the tests to run.'),
  'home/.dsh/skills/kit/references/guide.md': 'GUIDE TEXT',
  'home/.dsh/skills/kit/scripts/echo.js': 'console.log(JSON.stringify(process.argv.slice(2))); process.exitCode = 3',
  'home/.dsh/skills/kit/scripts/write.js': "require('fs').writeFileSync(process.argv[2], 'written')",
  'home/.dsh/skills/kit/scripts/hang.js': 'setInterval(() => {}, 1000)',
  'home/.dsh/skills/kit/scripts/flood.js': "process.stdout.write('line\\n'.repeat(2_000_000))",
}
const run = (script, args, more) => calling('skill_run', { name: 'kit', script: `scripts/${script}`, args, ...more })
const FORGE = calling('skill_forge', {
  name: 'release-notes',
  description: 'Write notes: use when "releasing".',
  template: 'standard',
})

async function converse(place, calls, options) {
  const { status, stderr, requests } = await runTurn(place, {
    prompt: 'Go',
    replies: [...calls, { text: 'Done.' }],
    ...options,
  })
  expect(status, stderr).toBe(0)
  return requests.at(-1)
}

test('the model reads a file and runs scripts, whose arguments stay text', async () => {
  const args = ['two words', "it's", '$(echo run) `echo run` $HOME', '; exit 9', '中文']
  const { results } = await converse(testHome(SKILL), [
    calling('skill_peek', { name: 'kit', path: 'references/guide.md' }),
    run('echo.js', args),
    calling('skill_run', { name: 'change-log-scribe', script: 'scripts/template.py', args: ['fix'] }),
  ])
  expect(results).toEqual([
    expect.stringContaining('GUIDE TEXT'),
    expect.stringContaining(JSON.stringify(args)),
    expect.stringContaining('### Fixed'),
  ])
  expect(results[1]).toMatch(/exit.*3/i)
})

test('bad calls get errors that name the cause, and the turn carries on', async () => {
  const { results } = await converse(testHome(SKILL), [
    calling('skill', { name: 7 }),
    calling('skill_run', '{"name": '),
    calling('skill_peek', { name: 'kit', path: '../../../secret' }),
    run('hang.js', [], { timeout: 1 }),
    run('flood.js'),
    calling('skill', { name: 'kit' }),
  ])
  const causes = [/^Error.*name/, /^Error/, /^Error.*outside/, /timed.out/i, /truncated/i, /Instructions of kit/]
  expect(results).toEqual(causes.map((cause) => expect.stringMatching(cause)))
})

test('a forged skill lands in the workspace and opens at once', async () => {
  const place = testHome()
  const { results } = await converse(place, [FORGE, calling('skill', { name: 'release-notes' }), FORGE])
  expect(readFileSync(join(place.workspace, '.dsh/skills/release-notes/SKILL.md'), 'utf8')).toContain('releasing')
  expect(results.map((text) => text.startsWith('Error'))).toEqual([false, false, true])
})

test('under a read-only sandbox, neither a script nor a forge writes', async () => {
  const place = testHome(SKILL)
  const target = join(place.workspace, 'out.txt')
  const { results } = await converse(place, [run('echo.js', ['ran']), run('write.js', [target]), FORGE], {
    env: { DSH_PERMISSION_MODE: 'read-only' },
  })
  expect(results).toEqual([
    expect.stringContaining('["ran"]'),
    expect.stringMatching(/sandbox/i),
    expect.stringMatching(/^Error.*read-only/),
  ])
  expect([existsSync(target), existsSync(join(place.workspace, '.dsh'))]).toEqual([false, false])
})

test('under the default sandbox, a script writes only inside the workspace, and so does a forge', async () => {
  // The sandbox allows all of the temporary folder, so this home is elsewhere. Its project lies above the workspace.
  const place = testHome(
    { ...SKILL, 'workspace/.git/HEAD': '', 'workspace/inner/file': '' },
    { parent: process.platform === 'win32' ? homedir() : '/var/tmp' },
  )
  const cwd = join(place.workspace, 'inner')
  const [inside, outside] = [join(cwd, 'out.txt'), join(place.home, 'out.txt')]
  const { results } = await converse(place, [run('write.js', [inside]), run('write.js', [outside]), FORGE], { cwd })
  expect([inside, outside, join(place.workspace, '.dsh/skills/release-notes')].map(existsSync)).toEqual([
    true,
    false,
    false,
  ])
  expect(results[2]).toMatch(/^Error/)
})
