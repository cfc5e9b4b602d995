// The Cordis row: starts the core inside DSH and wires each part to it.
import { parse } from 'node:path'
import { loadAddon, say } from '../addon.js'
import { messageOf } from '../errors.js'
import { abortable, createPlugin } from '../plugin.js'
import { serveChannel } from './channel.js'
import { registerCommands } from './commands.js'
import { followConversations } from './conversation.js'
import { joinRegistry } from './registry.js'
import { registerTools } from './tools.js'

/**
 * @typedef {object} Bridge What every part is handed.
 * @property {import('./host.js').Context} ctx
 * @property {import('../../index.js').Plugin} plugin
 * @property {(error: unknown, consequence: string) => void} report says each distinct failure once
 */

export const name = 'repertoire'
export const inject = ['tools', 'skills']

/**
 * Never throws, since that would stop DSH from booting.
 * @param {Bridge['ctx']} ctx
 * @param {Record<string, unknown>} [config] the row's `config`, with the configuration file's keys
 */
export function apply(ctx, config) {
  // One process serves many workspaces, so each call names its own. The default belongs to no project.
  const plugin = createPlugin({ cwd: parse(process.cwd()).root, config: config ?? undefined })
  let mounted = true
  /** @type {Set<string>} */
  const reported = new Set()
  /** @type {Bridge['report']} */
  const report = (error, consequence) => {
    const cause = messageOf(error)
    if (mounted && !reported.has(cause)) say(`${consequence}: ${cause}`)
    reported.add(cause)
  }
  const bridge = { ctx, plugin, report }
  ctx.effect(
    () => () => {
      mounted = false
      return plugin.dispose()
    },
    'repertoire core',
  )
  registerCommands(bridge)
  serveChannel(bridge)

  function takeOver() {
    if (!mounted) return
    const registry = joinRegistry(bridge)
    followConversations(bridge, registry, registerTools(bridge, registry))
    // Scans while DSH boots. A failure comes up again, and is reported, at the first step.
    plugin.call('catalog.ls', { limit: 0 }, { cwd: process.cwd() }).catch(() => {})
  }
  const giveUp = (/** @type {unknown} */ error) => report(error, 'DSH keeps its own skill catalog')
  try {
    const addon = loadAddon({ env: process.env })
    if (addon instanceof Promise) holdTurns(ctx, addon.then(takeOver).catch(giveUp))
    else takeOver()
  } catch (error) {
    giveUp(error)
  }
}

/**
 * While the addon compiles, DSH boots and only turns wait. Their tools were listed before the wait, so they are listed
 * again.
 * @param {Bridge['ctx']} ctx
 * @param {Promise<void>} settled
 */
function holdTurns(ctx, settled) {
  const release = ctx.on(
    'system-prompt/assemble',
    async (_assembly, context, next) => {
      if (context.agent?.status !== 'running') return next()
      await abortable(released, context.signal)
      return ctx.get('systemPrompt').assemble(context)
    },
    { prepend: true },
  )
  const released = settled.then(() => release())
}
