// What the table of fronts times: one job for each operation, and the little world that the jobs share.
import { execFileSync } from 'node:child_process'
import { appendFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { pathToFileURL } from 'node:url'
import { skillText } from '../__test__/helpers/home.js'
import { seedMemory } from './memory.js'

/** Embedding takes minutes, and the `model` part times it. */
export const TIMED_ELSEWHERE = ['model.install']
export const QUERIES = ['convert a spreadsheet into a chart for the monthly report', 'debug a slow postgres migration', '检查合同并生成报告', 'review the oauth webhook code']
const PURPOSE = 'Stands in for a skill that a user has just made.'
const SCRIPT = { name: 'bench-kit', script: 'scripts/go.sh' }
const RECORDS = 100

let serial = 0
const query = () => QUERIES[serial++ % QUERIES.length]
const fresh = () => `made-${serial++}`
const note = () => ({ kind: 'note', title: fresh(), content: 'Staging listens on 8443.' })

/** Gives the home a skill with a script, a source of one skill, and a memory with a remote. */
export function furnish(place, name) {
  const git = (folder, ...argv) => execFileSync('git', argv, { cwd: join(place.root, folder), env: place.env, stdio: 'pipe' })
  place.write({
    'workspace/.dsh/skills/bench-kit/SKILL.md': skillText(SCRIPT.name, PURPOSE),
    'workspace/.dsh/skills/bench-kit/scripts/go.sh': 'echo done',
    'workspace/queries.jsonl': QUERIES.map((query) => `${JSON.stringify({ query, expected: name })}\n`).join(''),
    'source/skills/vendored/SKILL.md': skillText('vendored', PURPOSE),
    'source/skills/vendored/scripts/go.sh': 'echo done',
  })
  const store = relative(place.root, seedMemory(place, RECORDS).store)
  for (const argv of [['init', '-b', 'main'], ['add', '.'], ['commit', '-m', 'Skills']]) git('source', ...argv)
  git(store, 'branch', 'other')
  git('.', 'clone', '--bare', store, 'remote.git')
  git('.', 'clone', 'remote.git', 'laptop')
  return { place, git, name, store, source: pathToFileURL(join(place.root, 'source')).href, remote: join(place.root, 'remote.git') }
}

/**
 * Each job is `{ operation, label?, params, cli?, mcp?, dsh? }`. `params(call)` is not timed: it puts the world in the
 * state that the operation needs, and gives its parameters. `cli` makes a command line of them, and the others name a tool.
 */
export function jobs({ place, git, name, store, source, remote }) {
  const job = (operation, params, cli, more) => ({ operation, params: typeof params === 'function' ? params : () => params, cli, ...more })
  /** Runs another operation first, with the same parameters. */
  const after = (operation, params) => async (call) => (await call(operation, params), params)
  const evolve = (line) => (params) => ['evolve', typeof line === 'function' ? line(params) : line]
  const named = (...command) => (params) => [...command, params.name]

  const install = (call) => call('source.install', { source, all: true })
  const installed = (more) => async (call) => (await install(call), { name: 'vendored', ...more })
  const record = (more) => async (call) => ({ id: (await call('memory.remember', note())).id, ...more })
  const forgotten = async (call) => ({ id: (await call('memory.forget', await record()(call))).id })
  const commit = async (call) => ({ ref: (await call('memory.remember', note())).commit })
  const drafting = () => ({ title: fresh(), content: PURPOSE })
  const draft = async (call) => ({ name: (await call('memory.skill_draft', drafting())).name })
  const forging = () => ({ name: fresh(), description: PURPOSE })
  const ignoreConflict = (error) => (/conflict/i.test(error.message) ? undefined : Promise.reject(error))

  async function skillConflict(call) {
    const { path } = (await install(call), await call('skill.open', { name: 'vendored' }))
    for (const folder of [path, join(place.root, 'source/skills/vendored')]) appendFileSync(join(folder, 'SKILL.md'), `${fresh()}\n`)
    git('source', 'commit', '-am', 'Edit')
    await call('source.update', {})
    return { name: 'vendored', take: 'theirs' }
  }

  async function recordConflict(call) {
    const path = relative(join(place.root, store), (await call('memory.remember', note())).path)
    await call('memory.connect', { url: remote })
    git('laptop', 'pull')
    for (const folder of ['laptop', store]) {
      appendFileSync(join(place.root, folder, path), `${fresh()}\n`)
      git(folder, 'commit', '-am', 'Edit')
    }
    git('laptop', 'push')
    await call('memory.sync', {}).catch(ignoreConflict)
    return { path, strategy: 'both' }
  }

  return [
    job('system.ping', {}, undefined, { dsh: 'system_ping' }),
    job('system.manifest', {}, undefined, { dsh: 'system_manifest' }),
    job('catalog.ls', {}, () => ['list']),
    job('catalog.ls', { limit: 40 }, () => ['list', '--limit', '40'], { label: 'one page', mcp: 'skill_list', dsh: 'catalog_ls' }),
    job('catalog.search', () => ({ query: query(), limit: 5 }), ({ query }) => ['search', query], { mcp: 'skill_search', dsh: 'skill_search' }),
    job('catalog.eval', { file: 'queries.jsonl' }, ({ file }) => ['eval', file]),
    job('catalog.status', {}, () => ['status']),
    job('catalog.audit', {}, () => ['audit'], { dsh: 'catalog_audit' }),
    job('catalog.doctor', { name }, named('doctor')),
    job('session.step', () => ({ message: query() })),
    job('tool.call', { tool: 'skill', arguments: { name } }),

    job('skill.open', { name }, named('open'), { mcp: 'skill_load', dsh: 'skill' }),
    job('skill.instructions', { name }),
    job('skill.peek', { name: SCRIPT.name, path: SCRIPT.script }, ({ name, path }) => ['peek', name, path], { mcp: 'skill_read', dsh: 'skill_peek' }),
    job('skill.drop', { name }, undefined, { dsh: 'skill_drop' }),
    job('skill.check', { name }, named('check'), { dsh: 'skill_check' }),
    job('skill.inspect', { name }),
    job('skill.run', SCRIPT, ({ name, script }) => ['run', name, script], { dsh: 'skill_run' }),
    job('skill.plan_run', SCRIPT),
    job('skill.finish_run', async (call) => ({ id: (await call('skill.plan_run', SCRIPT)).id, exit_code: 0, stdout: 'done' })),
    job('skill.forge', forging, ({ name }) => ['forge', name, '-d', PURPOSE], { dsh: 'skill_forge' }),
    job('skill.plan_forge', forging),
    job('skill.finish_forge', () => {
      const name = fresh()
      place.write({ [`workspace/.dsh/skills/${name}/SKILL.md`]: skillText(name, PURPOSE) })
      return { name }
    }),
    job('skill.disable', after('skill.enable', { name }), named('disable')),
    job('skill.enable', after('skill.disable', { name }), named('enable')),
    job('hot.add', after('hot.remove', { name }), named('hot', 'add')),
    job('hot.list', {}, () => ['hot', 'list']),
    job('hot.remove', after('hot.add', { name }), named('hot', 'remove')),
    job('model.status', {}, () => ['model', 'status']),
    job('model.remove', {}, () => ['model', 'remove']),

    job('source.browse', { source }),
    job('source.install', async (call) => (await call('source.uninstall', await installed()(call)), { source, all: true }), () => ['install', source, '--all']),
    job('source.list', {}, () => ['source', 'list']),
    job('source.reconcile', {}, () => ['reconcile']),
    job('source.update', {}, () => ['update']),
    job('source.resolve', skillConflict, ({ name }) => ['resolve', name, '--theirs']),
    job('source.link', async (call) => (await call('source.uninstall', await installed()(call)), installed({ to: ['claude'] })(call)), named('link', '--to', 'claude')),
    job('trust.add', after('trust.remove', { name: 'vendored' }), named('trust', 'add')),
    job('trust.list', {}, () => ['trust', 'list']),
    job('trust.remove', after('trust.add', { name: 'vendored' }), named('trust', 'remove')),
    job('source.uninstall', installed(), named('uninstall')),
    job('source.remove', async (call) => (await install(call), { source }), () => ['source', 'remove', source]),

    job('memory.recall', { query: 'ceba cedi' }, evolve('search ceba cedi'), { mcp: 'memory_search', dsh: 'memory_search' }),
    job('memory.show', { id: 'record-1' }, evolve('show record-1'), { dsh: 'evolve_show' }),
    job('memory.timeline', {}, evolve('timeline'), { dsh: 'evolve_timeline' }),
    job('memory.export', {}, evolve('export'), { dsh: 'evolve_export' }),
    job('memory.status', {}, evolve('status'), { dsh: 'evolve_status' }),
    job('memory.help', {}, evolve('help'), { dsh: 'evolve_help' }),
    job('memory.screen', { text: PURPOSE }),
    job('memory.remember', note, evolve(({ title, content }) => `remember note ${title} :: ${content}`), { mcp: 'memory_save', dsh: 'memory_save' }),
    job('memory.update', record({ content: PURPOSE }), evolve(({ id }) => `update ${id} :: ${PURPOSE}`), { mcp: 'memory_update', dsh: 'memory_update' }),
    job('memory.forget', record(), evolve(({ id }) => `forget ${id}`), { mcp: 'memory_delete', dsh: 'memory_delete' }),
    job('memory.restore', forgotten, evolve(({ id }) => `restore ${id}`), { dsh: 'evolve_restore' }),
    job('memory.scope', record({ global: true }), evolve(({ id }) => `global ${id}`)),
    job('memory.rollback', commit, evolve(({ ref }) => `rollback ${ref}`), { dsh: 'evolve_rollback' }),
    job('memory.branch_revert', commit, evolve(({ ref }) => `branch revert ${ref}`)),
    job('memory.branches', {}, evolve('branches'), { dsh: 'evolve_branches' }),
    job('memory.branch_diff', { a: 'other' }, evolve('branch diff other'), { dsh: 'evolve_branch_diff' }),
    job('memory.branch_switch', async (call) => (await call('memory.branch_switch', { name: fresh(), create: true }), { name: 'main' }), evolve('branch switch main'), { dsh: 'evolve_branch_switch' }),
    job('memory.skill_draft', drafting, evolve(({ title }) => `skill draft note ${title} :: ${PURPOSE}`), { mcp: 'evolve_skill_draft', dsh: 'evolve_skill_draft' }),
    job('memory.skill_list', {}, evolve('skill list'), { dsh: 'evolve_skill_list' }),
    job('memory.skill_promote', draft, evolve(({ name }) => `skill promote ${name}`)),
    job('memory.skill_demote', async (call) => after('memory.skill_promote', await draft(call))(call), evolve(({ name }) => `skill demote ${name}`)),
    job('memory.skill_sync', {}, evolve('skill sync')),
    job('memory.connect', { url: remote }, evolve(`connect ${remote}`)),
    job('memory.sync', async (call) => (await call('memory.remember', note()), {}), evolve('sync')),
    job('memory.conflicts', {}, evolve('conflicts'), { dsh: 'evolve_conflicts' }),
    job('memory.resolve', recordConflict, evolve(({ path }) => `resolve ${path} both`), { dsh: 'evolve_resolve', once: true }),

    job('config.show', {}, () => ['config', 'show']),
    job('config.set', () => ({ key: 'max_body_lines', value: 500 + serial++ }), ({ key, value }) => ['config', 'set', key, String(value)]),
  ]
}
