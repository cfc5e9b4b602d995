// The parts of DSH that the bridge uses. The package imports nothing from DSH, so they are stated here.

export interface Message {
  id: string
  role: string
  content: { type: string; text?: string }[]
  source: { kind: string; plugin?: string; name?: string; form?: string; shown?: unknown }
}

export interface Session {
  header: { cwd?: string; origin?: string }
  events: { type: string; data: any }[]
  surface: { nodes: readonly number[] }
  deriveMessages(): Message[]
  append(type: string, data: unknown, placement?: { surfaceOp: unknown; sourceEventSeqs?: number[] }): unknown
}

export interface Agent {
  ctx: Context
  session: Session
  status: 'idle' | 'running'
}

export interface Execution {
  agent?: Agent
  callId?: string
  signal?: AbortSignal
}

export interface ToolDefinition {
  name: string
  description: string
  parameters: object
  output: { schema: object; render(args: unknown, value: any): { type: string; text: string }[] }
  execute(args: any, execution: Execution): Promise<unknown>
  presentCall?(args: any): unknown
}

export interface SkillSummary {
  name: string
  description: string
  source: string
  provider: string
  invocation: { modelInvocable: boolean; userInvocable: boolean }
}

export interface Lookup {
  cwd?: string
  scope?: Agent
  signal?: AbortSignal
}

export interface SkillRoot {
  path: string
  source: string
}

export interface SkillProvider {
  name: string
  list(lookup: Lookup): Promise<unknown>
  get(candidate: any, lookup: Lookup): Promise<unknown>
  /** Private to DSH's filesystem provider. */
  roots?(cwd?: string): Promise<SkillRoot[]>
}

interface SkillLayer {
  providers?: { values(): Iterable<{ provider: SkillProvider }> }
}

export interface Context {
  tools: {
    register(tool: ToolDefinition): () => void
    restrict(filter: { deny: string[] }): () => void
    get(name: string, agent?: Agent): ToolDefinition | undefined
  }
  skills: {
    list(lookup: Lookup): Promise<SkillSummary[]>
    registerProvider(create: (control: { invalidate(): void }) => SkillProvider): () => void
    /** Private to DSH's registry. */
    layers?: { global?: SkillLayer; scoped?: Map<unknown, SkillLayer> }
  }
  get(service: string): any
  on(event: string, listener: (...parts: any[]) => unknown, options?: { prepend: boolean }): () => void
  inject(services: string[], start: (ctx: Context & Record<string, any>) => void): void
  effect(start: () => () => unknown, label?: string): void
}
