// The real DSH in a throw-away home: one headless turn, or a web server.
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { host } from '../../scripts/host.js'
import { execute, packageRoot } from './home.js'
import { startModel } from './model.js'

const environment = (place, model, extra) => ({
  ...place.env,
  PATH: host.path,
  DSH_TELEMETRY_DISABLED: '1',
  npm_config_update_notifier: 'false',
  ...(model && { DEEPSEEK_API_KEY: 'scripted', DEEPSEEK_BASE_URL: model.url, DEEPSEEK_SEARCH_BASE_URL: model.url }),
  ...extra,
})

const installed = new WeakMap()

/** `dsh plugin --profile PROFILE add SPEC`, once for each home. */
export async function addBundle(place, profile, spec = packageRoot) {
  const done = installed.get(place) ?? new Set()
  if (done.has(`${profile} ${spec}`)) return
  const argv = [host.dsh, 'plugin', '--profile', profile, 'add', spec]
  const { status, stdout, stderr } = await execute(host.node, argv, { cwd: place.workspace, env: environment(place) })
  if (status !== 0 || `${stdout}${stderr}`.includes('declares no dsh.bundle'))
    throw new Error(`cannot add ${spec}:\n${stdout}${stderr}`)
  installed.set(place, done.add(`${profile} ${spec}`))
}

async function prepare(place, profile, { bundles = [packageRoot], patch = [], replies }) {
  for (const spec of bundles) await addBundle(place, profile, spec)
  place.write({ 'patch.yml': JSON.stringify(patch) })
  return {
    model: await startModel(replies),
    argv: [host.dsh, '--profile', profile, '--patch', join(place.root, 'patch.yml')],
  }
}

/**
 * One headless conversation. Options: `prompt`, `replies` (see startModel), `env`, `patch` (Cordis rows), `cwd`,
 * `bundles` (this package unless given). Gives `{ status, stdout, stderr, requests, startedAt }`.
 */
export async function runTurn(place, { prompt, env, cwd = place.workspace, timeout = 110_000, ...options }) {
  const { model, argv } = await prepare(place, 'headless', options)
  try {
    const startedAt = performance.now()
    // The launcher's parser and the app's each take one "--".
    const output = await execute(host.node, [...argv, '--', '--', prompt], {
      cwd,
      timeout,
      env: environment(place, model, env),
    })
    return { ...output, requests: model.requests, startedAt }
  } finally {
    model.close()
  }
}

/** `dsh --profile web`, with runTurn's options and `port`. It stops when the home is removed. */
export async function startWeb(place, { env, port = 0, ...options } = {}) {
  const { model, argv } = await prepare(place, 'web', options)
  const child = spawn(host.node, [...argv, '--host', '127.0.0.1', '--port', String(port), '--no-open'], {
    cwd: place.workspace,
    env: environment(place, model, env),
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const closed = once(child, 'exit')
  async function stop() {
    child.kill()
    const force = setTimeout(() => child.kill('SIGKILL'), 15_000)
    await closed
    clearTimeout(force)
    model.close()
  }
  place.defer(stop)

  let output = ''
  const url = await new Promise((done, fail) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => {
        const found = /dsh web: (http:\/\/[\d.:]+)\s/.exec((output += text))
        if (found) done(found[1])
      })
    }
    closed.then(() => fail(new Error(`DSH stopped:\n${output}`)), fail)
  })

  const post = (channel, method, payload, headers) =>
    fetch(`${url}${channel}/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    })
  async function rpc(channel, method, payload) {
    const text = await (await post(channel, method, payload)).text()
    const result = text.startsWith('{') && JSON.parse(text).result
    if (!result?.ok) throw new Error(`${channel}/${method} failed: ${text}`)
    return result.value
  }
  const api = (method, payload) => rpc('/api', method, payload)

  return {
    url,
    model,
    output: () => output,
    stop,
    post,
    rpc,
    api,
    /** Starts a conversation, and gives its id. */
    session: async (cwd = place.workspace) => (await api('session.create', { cwd })).sessionId,
    /** Runs a slash command, and gives `{ kind, text }`. */
    command: async (sessionId, line) =>
      (await api('commands/execute', { args: { agentId: sessionId, line, images: [] } })).result,
    /** Runs one turn, and gives the requests that the model got during it. */
    async prompt(sessionId, text, replies = [{ text: 'Done.' }]) {
      const before = model.requests.length
      model.add(...replies)
      await api('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }] })
      const running = async () =>
        (await api('session.list', {})).items.some((item) => item.sessionId === sessionId && item.running)
      const deadline = Date.now() + 90_000
      while (model.requests.length < before + replies.length || (await running())) {
        if (Date.now() > deadline) throw new Error(`the turn did not finish:\n${output}`)
        await sleep(25)
      }
      return model.requests.slice(before)
    },
  }
}
