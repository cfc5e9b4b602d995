// The core's tool rows as DSH tools.
import { RepertoireError } from '../errors.js'
import { keepsSecrets } from './approval.js'
import { asModel, forgeSkill, runScript } from './sandbox.js'

/**
 * @typedef {import('./host.js').Agent} Agent
 * @typedef {import('./host.js').ToolDefinition} ToolDefinition
 * @typedef {ReturnType<typeof registerTools>} Tools
 */

const SKILL = 'skill'
/** @type {Record<string, typeof runScript | undefined>} */
const SANDBOXED = { 'skill.run': runScript, 'skill.forge': forgeSkill }
/** @type {ToolDefinition['output']} */
const TEXT = { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] }

/**
 * @param {import('./row.js').Bridge} bridge
 * @param {import('./registry.js').Registry} registry
 */
export function registerTools(bridge, registry) {
  const { ctx, plugin, report } = bridge

  /** @type {(row: import('../../index.js').Tool) => ToolDefinition} */
  const define = ({ name, description, schema, operation }) => ({
    name,
    description,
    parameters: schema,
    output: TEXT,
    async execute(args, execution) {
      const sandboxed = SANDBOXED[operation]
      if (sandboxed) return sandboxed(bridge, args, execution)
      const approved = await keepsSecrets(bridge, { name, operation }, args, execution)
      return (await plugin.call('tool.call', { tool: name, arguments: args, approved }, asModel(ctx, execution))).text
    },
  })

  /** @type {Map<string, () => void>} */
  const registered = new Map()
  /** @type {ToolDefinition | undefined} */
  let skillTool
  let lastRows = ''
  // Registered for all agents, not for each: only those obey the tool filter of a subagent.
  function register() {
    const rows = plugin.tools()
    if (JSON.stringify(rows) === lastRows) return
    lastRows = JSON.stringify(rows)
    for (const remove of registered.values()) remove()
    registered.clear()
    for (const tool of rows.map(define)) {
      try {
        if (tool.name === SKILL) skillTool = tool
        else registered.set(tool.name, ctx.tools.register(tool))
      } catch (error) {
        report(error, `the tool \`${tool.name}\` is left to another plugin`)
      }
    }
  }
  register()
  plugin.on('config.changed', register)

  /** @type {(ours: ToolDefinition, hosts: ToolDefinition) => ToolDefinition} */
  const fallingThrough = (ours, hosts) => ({
    ...ours,
    presentCall: hosts.presentCall,
    async execute(args, execution) {
      try {
        return await ours.execute(args, execution)
      } catch (error) {
        const unknown = error instanceof RepertoireError && error.code === 'not_found'
        if (!unknown || !(await registry.hostOffers(args.name, execution))) throw error
        const value = await hosts.execute({ name: args.name }, execution)
        return hosts.output
          .render(args, value)
          .map(({ text }) => text)
          .join('\n')
      }
    },
  })

  return {
    /**
     * Gives an agent our `skill` in place of the host's, which also stops the host's catalog: DSH sends that only to
     * an agent that sees the very object it registered. An agent that was given no `skill` gets none of our tools.
     * @param {Agent} agent
     * @returns {{ hasSkills: boolean, release: () => void }}
     */
    equip(agent) {
      register()
      const hosts = ctx.tools.get(SKILL, agent)
      if (hosts && skillTool)
        return { hasSkills: true, release: agent.ctx.tools.register(fallingThrough(skillTool, hosts)) }
      const hidden = agent.session.header.origin === 'subagent' ? [] : [...registered.keys()]
      return { hasSkills: false, release: hidden.length > 0 ? agent.ctx.tools.restrict({ deny: hidden }) : () => {} }
    },
  }
}
