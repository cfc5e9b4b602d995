// A scripted stand-in for the DeepSeek chat API, on loopback.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

const textOf = ({ content }) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('')

/** One request as the model got it. `results` holds the text of each tool result, oldest first. */
function describe(body, session) {
  const texts = (role) => body.messages.filter((message) => message.role === role).map(textOf)
  return {
    body,
    session,
    at: performance.now(),
    text: body.messages.map(textOf).join('\n'),
    user: texts('user'),
    results: texts('tool'),
    tools: (body.tools ?? []).map((tool) => tool.function),
  }
}

function stream(response, { text, calls = [], promptTokens = 1000 }, serial) {
  const send = (choice, usage) =>
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }], usage })}\n\n`)
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  if (text) send({ delta: { role: 'assistant', content: text } })
  calls.forEach(({ name, args = {} }, index) => {
    const call = { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) }
    send({ delta: { tool_calls: [{ index, id: `call_${serial}_${index}`, type: 'function', function: call }] } })
  })
  send(
    { delta: {}, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' },
    { prompt_tokens: promptTokens, completion_tokens: 10 },
  )
  response.end('data: [DONE]\n\n')
}

/** A reply that calls one tool. */
export const calling = (name, args) => ({ calls: [{ name, args }] })

/**
 * Each step of a turn uses up the first of `replies` that fits:
 *   { text }, { calls: [{ name, args }] }   an answer; `promptTokens` sets the usage that it reports
 *   { status, error }                       an HTTP failure
 *   { when, ... }                           fits only if a user message holds that text
 *   async (request) => reply                decided when the request comes
 * Requests for a title or a summary are answered apart, and are not in `requests`.
 */
export async function startModel(replies = []) {
  const unused = [...replies]
  const requests = []
  async function choose(headers, body) {
    if (headers['x-deepseek-harness-compact']) return { text: 'A summary of the conversation so far.' }
    if (!body.tools?.length && body.thinking?.type === 'disabled') return { text: 'A title' }
    const request = describe(body, headers['x-deepseek-harness-session-id'])
    requests.push(request)
    const index = unused.findIndex(({ when }) => when === undefined || request.user.some((text) => text.includes(when)))
    // DSH does not retry a 400, so a script that is too short fails at once.
    if (index < 0) return { status: 400, error: 'the script has no reply left' }
    const [reply] = unused.splice(index, 1)
    return typeof reply === 'function' ? reply(request) : reply
  }
  const server = createServer(async (incoming, response) => {
    const reply = await json(incoming)
      .then((body) => choose(incoming.headers, body))
      .catch((error) => ({ status: 400, error: String(error) }))
    if (!reply.status) return stream(response, reply, requests.length)
    response
      .writeHead(reply.status, { 'content-type': 'application/json' })
      .end(JSON.stringify({ error: { message: reply.error } }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    add: (...more) => void unused.push(...more),
    close() {
      server.close()
      server.closeAllConnections()
    },
  }
}
