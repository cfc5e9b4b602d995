import type { Events, Operations } from './operations.js'

export type { Events, Operations }

export type Params<Name extends keyof Operations> = Operations[Name]['params']
export type Result<Name extends keyof Operations> = Operations[Name]['result']

export interface PluginOptions {
  /** The folder whose project zones are read. The default is the process's. */
  cwd?: string
  /** Where Repertoire keeps its state, in place of `REPERTOIRE_HOME`. */
  home?: string
  /** Keys of the configuration file, which they override. */
  config?: Record<string, unknown>
  /** The configuration file, in place of `config.json` in the home. */
  configFile?: string
  /** In place of `process.env`. */
  env?: Record<string, string | undefined>
}

export interface CallOptions {
  /** A model is refused the user's operations, and sees no hidden skill. The default is `user`. */
  caller?: 'user' | 'model'
  /** The workspace of this one call. */
  cwd?: string
  /** Refuses operations that write. */
  readOnly?: boolean
  signal?: AbortSignal
}

/** What a failed call rejects with. */
export interface RepertoireError extends Error {
  /** Stable, such as `not_found`, `ambiguous` or `invalid_params`. */
  code: string
  /** The next step. The message ends with it too. */
  hint?: string
}

export interface Tool {
  name: string
  description: string
  /** The JSON Schema of its arguments. */
  schema: Record<string, unknown>
  operation: keyof Operations
}

export type HandledEvent = 'session.boot' | 'session.compact' | 'catalog.rescan'

type CallArguments<Name extends keyof Operations> =
  {} extends Params<Name>
    ? [params?: Params<Name>, options?: CallOptions]
    : [params: Params<Name>, options?: CallOptions]

export interface Plugin {
  /** Resolves once the addon is loaded, which takes a while only where it has to be compiled. */
  ready(): Promise<void>
  /** Scans, and emits `catalog.menu`. */
  start(): Promise<unknown>
  /** Runs an operation off the event loop. The events that it causes are delivered before it settles. */
  call<Name extends keyof Operations>(operation: Name, ...rest: CallArguments<Name>): Promise<Result<Name>>
  /** The blocking twin of `call`. */
  callSync<Name extends keyof Operations>(operation: Name, ...rest: CallArguments<Name>): Result<Name>
  /** Tells the plugin what happened in the harness. */
  handle(event: HandledEvent, payload?: object, options?: Pick<CallOptions, 'cwd' | 'signal'>): Promise<unknown>
  /** Runs the command line, given as arguments or as one typed line, and captures its output. */
  cli(
    command: string | string[],
    options?: Pick<CallOptions, 'cwd' | 'signal'>,
  ): Promise<{ exit_code: number; stdout: string; stderr: string }>
  /** Gives a function that removes the listener. A listener that throws harms nothing. */
  on<Name extends keyof Events>(event: Name, listener: (payload: Events[Name]) => unknown): () => void
  /** The model's tools, which can change with the configuration. */
  tools(): Tool[]
  /** Stops watching and cancels running calls. Optional: an idle plugin never keeps Node alive. */
  dispose(): Promise<void>
}

export function createPlugin(options?: PluginOptions): Plugin

/** The Cordis row that DSH mounts. */
export const name: 'repertoire'
export const inject: string[]
export function apply(ctx: any, config?: Record<string, unknown>): Promise<void>
