// Divides the work with DSH's skill registry: the core reads the folders that it knows, and DSH supplies the rest.
import { realpath } from 'node:fs/promises'
import { abortable } from '../plugin.js'

/**
 * @typedef {import('./host.js').Agent} Agent
 * @typedef {(roots: import('./host.js').SkillRoot[], cwd?: string) => Promise<import('./host.js').SkillRoot[]>}
 *   RootFilter
 * @typedef {ReturnType<typeof joinRegistry>} Registry
 * @typedef {{ name: string, description: string }} HostSkill
 */

const PROVIDER = 'repertoire'
/** The rank of DSH's own first folder. */
const RANK = 100
const LONGEST_WAIT_MS = 200
/** A provider that failed does not say when it recovers. */
const RELIST_AFTER_MS = 60_000
/** One name outside this pattern would fail the whole of DSH's list. */
const HOST_NAME = /^[a-z0-9]+(-[a-z0-9]+)*$/

/**
 * DSH's default folders, as our zones.
 * @type {Record<string, string>}
 */
const ZONE_OF_SOURCE = {
  'project-dsh': 'workspace',
  'project-agents': 'workspace-agents',
  'user-dsh': 'personal',
  'user-agents': 'agents',
}

/** @param {{ path: string }} folder */
const canonical = ({ path }) => realpath(path).catch(() => path)

/** @param {import('./row.js').Bridge} bridge */
export function joinRegistry({ ctx, plugin, report }) {
  /**
   * As a model, whose reply has no long lists.
   * @param {string} [cwd]
   */
  const zonesOf = async (cwd) => (await plugin.call('catalog.ls', { limit: 0 }, { cwd, caller: 'model' })).zones

  /**
   * Leaves out the folders that the core reads, or was told not to. With a broken configuration it reads none.
   * @type {RootFilter}
   */
  async function leftToHost(roots, cwd) {
    const zones = await zonesOf(cwd).catch(() => undefined)
    if (!zones) return roots
    const isDisabled = (/** @type {string} */ source) =>
      source in ZONE_OF_SOURCE && !zones.some(({ name }) => name === ZONE_OF_SOURCE[source])
    const [ours, theirs] = await Promise.all(
      [zones.filter(({ exists }) => exists), roots].map((list) => Promise.all(list.map(canonical))),
    )
    return roots.filter(
      ({ source, path }, index) =>
        !isDisabled(source) && !ours.includes(theirs[index]) && !zones.some((zone) => zone.path === path),
    )
  }

  const narrowed = narrowHostScan(ctx, leftToHost)

  /** Our own lookups, which ask only for what the core does not have. */
  const foreignOnly = new WeakSet()
  let invalidate = () => {}
  let wasServing = true
  ctx.skills.registerProvider((control) => {
    invalidate = control.invalidate
    plugin.on('catalog.changed', invalidate)
    plugin.on('config.changed', invalidate)
    return {
      name: PROVIDER,
      // "Incomplete" keeps that partial answer out of the registry's cache.
      list: async (lookup) => (foreignOnly.has(lookup) ? { candidates: [], complete: false } : candidates(lookup)),
      async get(candidate, { cwd, signal }) {
        const skill = await plugin
          .call('skill.instructions', { name: candidate.locator }, { cwd, signal })
          .catch(() => undefined)
        return skill && { ...candidate, content: skill.text, resourceBase: { kind: 'directory', path: skill.folder } }
      },
    }
  })

  /**
   * The catalog for DSH's other readers, such as the `/` pop-up.
   * @param {import('./host.js').Lookup} lookup
   */
  async function candidates({ cwd, signal }) {
    const listing = await plugin.call('catalog.ls', {}, { cwd, signal }).catch((error) => {
      // If this list failed, DSH would hold back the catalog that is to stand in for ours.
      if (error.code !== 'invalid_config') throw error
    })
    return (listing?.items ?? [])
      .filter(({ name, state }) => state !== 'disabled' && HOST_NAME.test(name))
      .map((skill) => ({
        name: skill.name,
        description: skill.description,
        invocation: { modelInvocable: skill.model_invocable, userInvocable: skill.user_invocable },
        source: skill.zone,
        provider: PROVIDER,
        rank: RANK,
        locator: skill.id,
      }))
  }

  /** @param {Agent | undefined} agent */
  async function listForeign(agent) {
    const lookup = { cwd: agent?.session.header.cwd, scope: agent }
    foreignOnly.add(lookup)
    // Once another reader has listed, the answer comes from the registry's cache, and holds our own skills too.
    return (await ctx.skills.list(lookup))
      .filter(({ provider, invocation }) => provider !== PROVIDER && invocation.modelInvocable)
      .filter(({ source }) => narrowed() || !(source in ZONE_OF_SOURCE))
      .map(({ name, description }) => ({ name, description }))
  }

  let revision = 0
  ctx.on('skills/change', () => void revision++)
  /**
   * @type {WeakMap<Agent, { revision: number, startedAt: number, known?: HostSkill[], patience: Promise<unknown> }>}
   */
  const listings = new WeakMap()

  /** @param {Agent} agent */
  function listing(agent) {
    const last = listings.get(agent)
    if (last?.revision === revision && performance.now() - last.startedAt < RELIST_AFTER_MS) return last
    const arrival = listForeign(agent).then(
      (skills) => void (next.known = skills),
      (error) => report(error, "the menu lacks the skills of DSH's other plugins"),
    )
    const patience = abortable(arrival, AbortSignal.timeout(LONGEST_WAIT_MS)).catch(() => {})
    /** @type {NonNullable<typeof last>} */
    const next = { revision, startedAt: performance.now(), known: last?.known, patience }
    listings.set(agent, next)
    return next
  }

  return {
    /**
     * False while the core cannot list at all, as with a broken configuration.
     * @param {Agent} agent
     */
    async isServing(agent) {
      const zones = await zonesOf(agent.session.header.cwd).catch((error) =>
        report(error, 'DSH keeps its own skill catalog'),
      )
      if (wasServing !== Boolean(zones)) invalidate()
      return (wasServing = Boolean(zones))
    },

    /**
     * Undefined while DSH's list has never arrived. One that is late is there for a later step.
     * @param {Agent} agent
     */
    async hostSkills(agent) {
      const current = listing(agent)
      await current.patience
      return current.known
    },

    /**
     * Waits as long as it takes: the model asked for this very name.
     * @type {(name: unknown, execution: import('./host.js').Execution) => Promise<boolean>}
     */
    hostOffers: async (name, { agent, signal }) =>
      (agent && listings.get(agent)?.known?.some((skill) => skill.name === name)) ||
      (await abortable(listForeign(agent), signal)).some((skill) => skill.name === name),
  }
}

/**
 * Keeps DSH's filesystem providers out of the folders that the core reads. They would read each file again, for seconds
 * on this event loop, and offer skills that the user disabled. DSH has no setting for it that reaches into agent presets,
 * so this wraps a private method, until the row is disposed. Gives a function that says whether it found one to wrap.
 * @param {import('./host.js').Context} ctx
 * @param {RootFilter} filter
 */
function narrowHostScan(ctx, filter) {
  /** @type {Set<import('./host.js').SkillProvider>} */
  const wrapped = new Set()
  function wrapNewProviders() {
    const { global, scoped } = ctx.skills.layers ?? {}
    const providers = [global, ...(scoped?.values() ?? [])].flatMap((layer) =>
      [...(layer?.providers?.values() ?? [])].map(({ provider }) => provider),
    )
    for (const gone of wrapped) if (!providers.includes(gone)) wrapped.delete(gone)
    for (const provider of providers) {
      if (provider?.constructor?.name !== 'FileSystemSkillProvider' || wrapped.has(provider) || !provider.roots)
        continue
      const allRoots = provider.roots.bind(provider)
      wrapped.add(provider)
      provider.roots = async (cwd) => filter(await allRoots(cwd), cwd)
    }
  }
  wrapNewProviders()
  ctx.on('skills/change', wrapNewProviders)
  ctx.effect(() => () => wrapped.forEach((provider) => delete provider.roots), 'repertoire scan')
  return () => wrapped.size > 0
}
