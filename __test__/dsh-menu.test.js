// What the model is sent by the real DSH, in the headless profile.
import { writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { host } from '../scripts/host.js'
import { calling, gatedProvider, otherPlugin, runTurn, skillText, testHome } from './helpers/index.js'

const PDF = 'Fill in and merge PDF forms.'
const SKILLS = {
  'home/.dsh/skills/pdf/SKILL.md': skillText('pdf', PDF, '# PDF\n\nPDF BODY in ${CLAUDE_SKILL_DIR} {{literal}}\n'),
  'home/.claude/skills/周报/SKILL.md': skillText('周报', '整理本周的工作。', '# 周报\n\nWEEKLY BODY\n'),
  'home/.agents/skills/deploy/SKILL.md': skillText(
    'deploy',
    'Ship to production.',
    '# Deploy\n\nDEPLOY BODY\n',
    'disable-model-invocation: true',
  ),
}
const HOST_CATALOG = 'The following skills are available in this session'
const DONE = { text: 'Done.' }
const count = (text, part) => text.split(part).length - 1

async function turn(place, options) {
  const outcome = await runTurn(place, { prompt: 'Hello', replies: [DONE], ...options })
  expect(outcome.status, outcome.stderr).toBe(0)
  return outcome
}

test("the model gets one menu in place of DSH's catalog, and opens a skill from it", async () => {
  const place = testHome(SKILLS)
  const without = await turn(place, { bundles: [] })
  expect(without.requests[0].text).toContain(HOST_CATALOG)

  const { requests, stderr } = await turn(place, { replies: [calling('skill', { name: 'pdf' }), DONE] })
  expect(stderr).toBe('')
  for (const { user } of requests) {
    expect(user.join()).not.toContain(HOST_CATALOG)
    expect(count(user.join(), PDF)).toBe(1)
  }
  expect(requests[0].text).toContain('整理本周的工作。')
  expect(requests[0].text).not.toContain('Ship to production.')
  expect(requests[0].tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      'skill',
      'catalog_ls',
      'catalog_audit',
      'skill_peek',
      'skill_run',
      'skill_drop',
      'skill_forge',
      'skill_check',
    ]),
  )
  expect(requests[1].results[0]).toContain(`PDF BODY in ${join(place.personal, 'pdf')} {{literal}}`)
})

test('/name brings a skill once, also a user-only one and one whose name DSH refuses', async () => {
  const place = testHome(SKILLS)
  const { requests } = await turn(place, { prompt: '/周报 and /pdf then /deploy but not /usr/bin' })
  expect(['WEEKLY BODY', 'PDF BODY', 'DEPLOY BODY'].map((body) => count(requests[0].text, body))).toEqual([1, 1, 1])
  expect(requests[0].user.at(-1)).toContain('DEPLOY BODY')
  expect((await place.plugin().call('catalog.status')).most_used.map(({ uses }) => uses)).toEqual([1, 1, 1])
})

test('neither we nor DSH serve a skill that is disabled or hidden', async () => {
  const place = testHome(SKILLS)
  await place.plugin().call('skill.disable', { name: 'pdf' })
  const replies = [calling('skill', { name: 'pdf' }), calling('skill', { name: 'deploy' }), DONE]
  const { text, results } = (await turn(place, { prompt: '/pdf please', replies })).requests.at(-1)
  expect(results).toEqual([expect.stringMatching(/^Error/), expect.stringMatching(/^Error/)])
  for (const part of [PDF, 'PDF BODY', 'DEPLOY BODY']) expect(text).not.toContain(part)
})

const LONG = { text: 'Many words. '.repeat(2000) }
const SMALL_TAIL = [{ id: 'compaction-basic', config: { retainTokens: 100 } }]
test.for([
  ['by pressure', [{ ...calling('catalog_ls'), promptTokens: 900_000 }]],
  [
    'after the API refuses a request as too long',
    [calling('catalog_ls'), { status: 400, error: "This model's maximum context length is 1000 tokens." }],
  ],
])('the menu returns with a compaction %s', async ([, replies]) => {
  const { requests } = await turn(testHome(SKILLS), {
    patch: SMALL_TAIL,
    replies: [{ ...calling('skill', { name: 'pdf' }), ...LONG }, ...replies, DONE],
  })
  const { user } = requests.at(-1)
  expect(user.join()).toContain('A summary of the conversation so far.')
  expect(count(user.join(), PDF)).toBe(1)
})

test('a subagent gets the menu and our skill tool', async () => {
  const replies = [
    calling('subagent', { description: 'Report', prompt: 'CHILD TASK', run_in_background: false }),
    { when: 'CHILD TASK', ...calling('skill', { name: '周报' }) },
    { when: 'CHILD TASK', text: 'Reported.' },
    DONE,
  ]
  const { requests } = await turn(testHome(SKILLS), { replies })
  const child = requests.findLast(({ user }) => user.some((text) => text.includes('CHILD TASK')))
  expect(count(child.user.join(), PDF)).toBe(1)
  expect(child.text).not.toContain(HOST_CATALOG)
  expect(child.results[0]).toContain('WEEKLY BODY')
})

test('skills from customSkillDirs stay in the menu, open, and answer to /name', async () => {
  const place = testHome({
    ...SKILLS,
    'custom/lint/SKILL.md': skillText('lint', 'Lint from a custom folder.', 'LINT BODY'),
    'custom/tidy/SKILL.md': skillText('tidy', 'Tidy from a custom folder.', 'TIDY BODY'),
  })
  const patch = [{ id: 'skill-filesystem', config: { customSkillDirs: [join(place.root, 'custom')] } }]
  const replies = [calling('skill', { name: 'lint' }), calling('skill', { name: 'pfd' }), DONE]
  const { user, results } = (await turn(place, { prompt: '/tidy', patch, replies })).requests.at(-1)
  expect(user.join()).toContain('Lint from a custom folder.')
  expect(count(user.join(), 'TIDY BODY')).toBe(1)
  expect(results).toEqual([expect.stringContaining('LINT BODY'), expect.stringMatching(/pfd[^]*pdf/)])
})

test("another plugin's slow list does not hold the first request, and comes with a later step", async () => {
  const place = testHome(SKILLS)
  const gate = join(place.root, 'gate')
  const openGate = () => (writeFileSync(gate, ''), calling('skill', { name: 'from-plugin' }))
  const { requests } = await turn(place, {
    patch: gatedProvider(place, gate),
    replies: [openGate, calling('catalog_ls'), DONE],
  })
  expect(requests[0].text).toContain(PDF)
  expect(requests[0].text).not.toContain('Offered by another plugin.')
  expect(requests[1].results[0]).toContain('BODY FROM THE PLUGIN')
  expect(count(requests[2].user.join(), 'Offered by another plugin.')).toBe(1)
})

test("other plugins find our skills in DSH's registry, which does not read their folders again", async () => {
  const place = testHome(SKILLS)
  const patch = otherPlugin(
    place,
    `ctx.on('agent/turn-stopping', async ({ agent }) => {
       const { provider, content } = await ctx.skills.get('pdf', { scope: agent })
       const providers = new Set((await ctx.skills.list({ scope: agent })).map((skill) => skill.provider))
       console.error(JSON.stringify({ provider, content, providers: [...providers] }))
     })`,
  )
  const { stderr } = await turn(place, { patch })
  expect(JSON.parse(stderr)).toEqual({
    provider: 'repertoire',
    content: expect.stringMatching(/^# PDF/),
    providers: ['repertoire'],
  })
})

test("a catalog too large for one request keeps its menu once DSH's registry has cached it", async () => {
  const wordy = Array.from({ length: 300 }, (_, index) => [
    `home/.dsh/skills/wordy-${index}/SKILL.md`,
    skillText(`wordy-${index}`, 'x'.repeat(60_000)),
  ])
  // `/pdf` makes DSH list every provider before the first step.
  const { requests, stderr } = await turn(testHome({ ...SKILLS, ...Object.fromEntries(wordy) }), { prompt: '/pdf' })
  expect(stderr).toBe('')
  expect(requests[0].text).toContain('wordy-299')
})

test("where DSH's provider has no `roots` to wrap, the menu, /name and disabling work the same", async () => {
  const place = testHome({
    ...SKILLS,
    'home/.dsh/skills/retired/SKILL.md': skillText('retired', 'Switched off by the user.', 'RETIRED BODY'),
    'home/.claude/skills/dropped/SKILL.md': skillText('dropped', 'Switched off by the user.', 'DROPPED BODY'),
    'home/.agents/skills/unwanted/SKILL.md': skillText('unwanted', 'In a disabled zone.', 'UNWANTED BODY'),
    'home/.dsh/repertoire/config.json': '{"disabled_zones": ["agents"]}',
    'custom/lint/SKILL.md': skillText('lint', 'Lint from a custom folder.', 'LINT BODY'),
  })
  for (const name of ['retired', 'dropped']) await place.cli(['disable', name])
  const customSkillDirs = [join(place.root, 'custom'), join(place.home, '.claude', 'skills')]
  // DSH's own provider, behind an object that shows only the public interface.
  const provider = pathToFileURL(createRequire(host.dsh).resolve('@deepseek-ai/dsh-skill-filesystem')).href
  const patch = [
    { id: 'skill-filesystem', disabled: true },
    ...otherPlugin(
      place,
      `ctx.on('agent/turn-stopping', async ({ agent }) => console.error((await ctx.skills.get('retired', { scope: agent })).provider))
       return import(${JSON.stringify(provider)}).then(({ FileSystemSkillProvider }) => void ctx.skills.registerProvider((control) => {
         const real = new FileSystemSkillProvider(ctx, control, ${JSON.stringify({ customSkillDirs, watch: false })})
         return { name: real.name, list: (lookup) => real.list(lookup), get: (skill, lookup) => real.get(skill, lookup) }
       }))`,
    ),
  ]
  const opening = ['lint', 'retired', 'dropped', 'unwanted'].map((name) => calling('skill', { name }))
  const prompt = '/pdf /retired /dropped'
  const { requests, stderr } = await turn(place, { prompt, patch, replies: [...opening, DONE] })
  expect(stderr, 'DSH did scan our folders').toBe('filesystem\n')
  const { text, user, results } = requests.at(-1)
  expect([PDF, 'PDF BODY', 'Lint from a custom folder.'].map((part) => count(user.join(), part))).toEqual([1, 1, 1])
  expect(results[0]).toContain('LINT BODY')
  expect(text.match(/Switched off|disabled zone|(RETIRED|DROPPED|UNWANTED) BODY/g)).toBe(null)
})

test('a broken configuration leaves DSH its own catalog, with one message', async () => {
  const place = testHome({ ...SKILLS, 'home/.dsh/repertoire/config.json': '{"stirct": true}' })
  const { requests, stderr } = await turn(place, { replies: [calling('skill', { name: 'pdf' }), DONE] })
  expect(count(requests[1].text, HOST_CATALOG)).toBe(1)
  expect(requests[1].results[0]).toContain('PDF BODY')
  expect(count(stderr, 'repertoire: DSH keeps its own skill catalog')).toBe(1)
  expect(stderr).toContain('stirct')
})

test("the row's config is the core's", async () => {
  const { requests } = await turn(testHome(SKILLS), {
    patch: [{ id: 'repertoire', config: { disabled_zones: ['personal'] } }],
  })
  expect(requests[0].text).toContain('整理本周的工作。')
  expect(requests[0].text).not.toContain(PDF)
})
