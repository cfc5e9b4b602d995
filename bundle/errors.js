// The one error type that callers see, whether the core or the loader failed.

export class RepertoireError extends Error {
  /** @param {{ code: string, message: string, hint?: string }} failure */
  constructor({ code, message, hint }) {
    // The core's messages end with their hint already.
    super(hint && !message.endsWith(hint) ? `${message}; ${hint}` : message)
    this.name = 'RepertoireError'
    this.code = code
    this.hint = hint
  }
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error))
