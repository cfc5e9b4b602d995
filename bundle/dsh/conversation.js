// Puts what `session.step` says into each conversation, in place of DSH's catalog.
import { randomUUID } from 'node:crypto'
import { asModel } from './sandbox.js'

/**
 * @typedef {import('./host.js').Agent} Agent
 * @typedef {import('./host.js').Message} Message
 * @typedef {import('../../index.js').Result<'session.step'>} Step
 */

const PLUGIN = 'repertoire'
const HOST_CATALOG = 'skill-catalog'
const INVOCATION = 'skill-invocation'

/** @type {(text: string, source: Message['source']) => Message} */
const userMessage = (text, source) => ({ id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source })

/** @type {(addition: Step['additions'][number]) => Message} */
const toMessage = ({ kind, text, name, shown }) =>
  userMessage(text, {
    ...(kind === 'skill' && name ? { kind: INVOCATION, name, form: 'instructions' } : { kind: 'plugin' }),
    plugin: PLUGIN,
    ...(shown !== undefined && shown !== null && { shown }),
  })

/** @param {Message[]} messages */
const typedText = (messages) =>
  messages
    .filter(({ source }) => source.kind === 'user')
    .flatMap(({ content }) => content.flatMap(({ type, text }) => (type === 'text' ? [text] : [])))
    .join('\n')

/**
 * A conversation that began without us still holds DSH's catalog. A message can be replaced but not removed.
 * @param {Agent['session']} session
 */
function retireHostCatalogs(session) {
  const { events } = session
  for (const seq of [...session.surface.nodes]) {
    if (events[seq].type !== 'user/message' || events[seq].data.source.kind !== HOST_CATALOG) continue
    session.append(
      'user/message',
      userMessage('(An outdated list of skills was here.)', { kind: 'plugin', plugin: PLUGIN }),
      {
        surfaceOp: { op: 'replace', start: seq, end: seq },
        sourceEventSeqs: [seq],
      },
    )
  }
}

/**
 * @param {import('./row.js').Bridge} bridge
 * @param {import('./registry.js').Registry} registry
 * @param {import('./tools.js').Tools} tools
 */
export function followConversations({ ctx, plugin, report }, registry, tools) {
  // Agents are equipped only while they run, since an idle one may still be given another preset.
  /** @type {Map<Agent, ReturnType<typeof tools.equip>>} */
  const running = new Map()
  /** @param {Agent} agent */
  function equip(agent) {
    if (!running.has(agent)) running.set(agent, tools.equip(agent))
    return running.get(agent)?.hasSkills
  }
  /** @param {Agent} agent */
  function release(agent) {
    running.get(agent)?.release()
    running.delete(agent)
  }
  ctx.on('agent/status', ({ agent, status }) => void (status === 'running' ? equip(agent) : release(agent)))
  ctx.on('agent/disposed', ({ agent }) => release(agent))
  ctx.effect(() => () => [...running.keys()].forEach(release), 'repertoire agents')
  for (const agent of ctx.get('agents')?.list() ?? []) if (agent.status === 'running') equip(agent)

  /** @type {(agent: Agent, message: string, signal: AbortSignal) => Promise<Step | undefined>} */
  async function ask(agent, message, signal) {
    const host_skills = await registry.hostSkills(agent)
    // deriveMessages() is what the model still sees, so whatever was compacted away counts as never shown.
    const visible = agent.session.deriveMessages()
    const shown = visible.flatMap(({ source }) =>
      source.plugin === PLUGIN && source.shown !== undefined ? [source.shown] : [],
    )
    try {
      const params = /** @type {import('../../index.js').Params<'session.step'>} */ ({
        shown,
        message: message || undefined,
        host_skills,
      })
      const step = await plugin.call('session.step', params, asModel(ctx, { agent, signal }))
      if (visible.some(({ source }) => source.kind === HOST_CATALOG)) retireHostCatalogs(agent.session)
      return step
    } catch (error) {
      signal.throwIfAborted()
      report(error, 'a step went without the skill menu')
    }
  }

  // Prepended, so that it sees what other listeners add, and runs after a compaction inside `next`.
  ctx.on(
    'agent/pre-step',
    async ({ agent, step, signal }, next) => {
      if (!equip(agent)) return next()
      if (!(await registry.isServing(agent))) {
        release(agent)
        return next()
      }
      const decision = await next()
      if (decision.kind !== 'enter') return decision
      /** @type {Message[]} */
      const messages = decision.messages.filter((/** @type {Message} */ { source }) => source.kind !== HOST_CATALOG)
      // A turn with nothing to say makes no request, and a menu must not cause one.
      const answer = step === 1 && messages.length === 0 ? undefined : await ask(agent, typedText(messages), signal)
      const ours = (answer?.additions ?? []).map(toMessage)
      const taken = new Set([...(answer?.refused ?? []), ...ours.map(({ source }) => source.name)])
      const all = [...messages.filter(({ source }) => source.kind !== INVOCATION || !taken.has(source.name)), ...ours]
      // Instructions that the user asked for go last, nearest to the answer.
      const invoked = (/** @type {Message} */ { source }) => Number(source.kind === INVOCATION)
      return { ...decision, messages: all.sort((first, second) => invoked(first) - invoked(second)) }
    },
    { prepend: true },
  )

  // When the API refuses a request as too long, DSH compacts and retries it without a pre-step.
  ctx.on(
    'agent/request-error',
    async ({ agent, signal }, next) => {
      const action = await next()
      if (action?.kind !== 'retry' || !running.get(agent)?.hasSkills) return action
      for (const addition of (await ask(agent, '', signal))?.additions ?? []) {
        agent.session.append('user/message', toMessage(addition), { surfaceOp: 'append' })
      }
      return action
    },
    { prepend: true },
  )
}
