// Small parts that DSH does not lend, drawn with its theme.
import { Button, IconChevronDownOutline14, IconSearchOutline16, Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import { useCore } from './core.js'

/** @typedef {import('react').ReactNode} ReactNode */

/** Lists are fetched and drawn a page at a time, so that their size does not matter. */
export const PAGE = 30

/**
 * A message of the core's, which marks names with backticks.
 * @param {string} text
 */
export const said = (text) =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))

/**
 * What the page's language has for a name of the core's, such as `rule.body-empty`. English has nothing.
 * @type {(t: import('./core.js').Translate, name: string) => string | undefined}
 */
export function translation(t, name) {
  const text = t(/** @type {import('./words.js').Word} */ (name))
  return text === name ? undefined : text
}

/**
 * A message of the core's, beneath the translation of its name where there is one.
 * @param {{ name: string, children: string }} props
 */
export function Message({ name, children }) {
  const gist = translation(useCore().t, name)
  if (!gist) return said(children)
  return (
    <>
      {said(gist)}
      <span className="rp-detail" lang="en">
        {said(children)}
      </span>
    </>
  )
}

/** @param {{ children?: import('./core.js').Fault | null }} props */
export const Failure = ({ children: fault }) =>
  fault && (
    <p className="rp-failure" role="alert">
      <Message name={`code.${fault.code}`}>{fault.message}</Message>
    </p>
  )

/** @param {{ children: ReactNode }} props */
export const Empty = ({ children }) => <p className="rp-empty">{children}</p>

/** @param {{ tone?: 'info' | 'warning' | 'error', children: ReactNode }} props */
export const Badge = ({ tone, children }) => (
  <span className="rp-badge" data-tone={tone}>
    {children}
  </span>
)

/**
 * While `busy` it ignores presses but keeps the focus, which `disabled` would lose.
 * @param {import('react').ComponentProps<typeof Button> & { busy?: boolean }} props
 */
export const Action = ({ busy, onClick, ...rest }) => (
  <Button variant="outline" size="sm" aria-disabled={busy} onClick={busy ? undefined : onClick} {...rest} />
)

/** @param {{ label: string, value: string, onChange(value: string): void }} props */
export const SearchBox = ({ label, value, onChange }) => (
  <Input
    type="search"
    className="rp-grow"
    icon={<IconSearchOutline16 />}
    aria-label={label}
    placeholder={label}
    value={value}
    onChange={(event) => onChange(event.target.value)}
  />
)

/** @param {{ label: string, checked: boolean, busy?: boolean, id?: string, onChange(checked: boolean): void }} props */
export const Switch = ({ label, checked, busy, id, onChange }) => (
  <button
    type="button"
    id={id}
    className="rp-switch"
    role="switch"
    aria-label={label}
    aria-checked={checked}
    aria-disabled={busy}
    onClick={() => busy || onChange(!checked)}
  />
)

/**
 * How an action is going, or why it failed.
 * @param {{ action: ReturnType<typeof import('./core.js').useAction> }} props
 */
export function Outcome({ action: { busy, progress, error, cancel } }) {
  const { t } = useCore()
  if (!busy) return <Failure>{error}</Failure>
  return (
    <div className="rp-progress" role="status">
      <progress value={progress?.total ? (progress.done ?? 0) / progress.total : undefined} aria-label={t('working')} />
      <span className="rp-muted rp-grow">{progress?.message ?? t('working')}</span>
      <Action variant="ghost" onClick={cancel}>
        {t('cancel')}
      </Action>
    </div>
  )
}

/**
 * A list item whose `children` are mounted, and so loaded, only while it is open.
 * @param {{ title: ReactNode, badges?: ReactNode, summary?: ReactNode, aside?: ReactNode, footer?: ReactNode, children:
 *   ReactNode }} props
 */
export function Card({ title, badges, summary, aside, footer, children }) {
  const [open, setOpen] = useState(false)
  return (
    <li className="rp-card">
      <div className="rp-card-top">
        <button type="button" className="rp-card-head" aria-expanded={open} onClick={() => setOpen(!open)}>
          <span className="rp-grow">
            <span className="rp-line">
              <strong>{title}</strong>
              {badges}
            </span>
            {summary && <span className="rp-summary">{summary}</span>}
          </span>
          <IconChevronDownOutline14 className="rp-chevron" />
        </button>
        {aside}
      </div>
      {footer}
      {open && <div className="rp-card-body rp-stack">{children}</div>}
    </li>
  )
}

/** @param {{ title: string, children: ReactNode }} props */
export const Group = ({ title, children }) => (
  <section className="rp-group" aria-label={title}>
    <h3>{title}</h3>
    {children}
  </section>
)

/**
 * Text shown exactly as it is. It takes the focus, so that keys scroll it.
 * @param {{ label: string, children: ReactNode }} props
 */
export const Verbatim = ({ label, children }) => (
  <pre className="rp-verbatim" role="region" aria-label={label} tabIndex={0}>
    {children}
  </pre>
)

/**
 * Text whose lines are coloured as in a diff: added (`+`), removed (`-`) or a heading (`@`).
 * @param {{ label: string, text: string, signOf?(line: string): string | undefined }} props
 */
export const Diff = ({
  label,
  text,
  signOf = (line) => (/^(--- a|\+\+\+ b|[-+]{3} )\//.test(line) ? '@' : line[0]),
}) => (
  <div>
    <p className="rp-muted">{label}</p>
    <Verbatim label={label}>
      {linesOf(text).map((line, index) => (
        <span key={index} className="rp-diff" data-sign={signOf(line)}>
          {line}
          {'\n'}
        </span>
      ))}
    </Verbatim>
  </div>
)

/** @param {string} text */
export const linesOf = (text) => text.trimEnd().split(/\r?\n/)

/** @param {{ shown: number, count: number, onMore(): void }} props */
export function More({ shown, count, onMore }) {
  const { t } = useCore()
  return (
    shown < count && (
      <Action className="rp-more" onClick={onMore}>
        {t('more')}
      </Action>
    )
  )
}

/**
 * @param {{ findings: { rule: string, severity: string, message: string, path: string, line?: number | null }[] }}
 *   props
 */
export function Findings({ findings }) {
  const { t } = useCore()
  if (findings.length === 0) return null
  return (
    <Group title={t('findings')}>
      {findings.map(({ rule, severity, message, path, line }, index) => (
        <p key={index}>
          <Badge tone={severity === 'fatal' ? 'error' : 'warning'}>{rule}</Badge>{' '}
          {line && <code className="rp-muted">{`${path.split(/[\\/]/).at(-1)}:${line} `}</code>}
          <Message name={`rule.${rule}`}>{message}</Message>
        </p>
      ))}
    </Group>
  )
}

/**
 * One address and a button. What was typed stays unless `onSubmit` gives a result.
 * @param {{ label: string, verb: string, busy: boolean, onSubmit(address: string): Promise<unknown> }} props
 */
export function AddressForm({ label, verb, busy, onSubmit }) {
  const [address, setAddress] = useState('')
  /** @param {import('react').FormEvent} event */
  async function submit(event) {
    event.preventDefault()
    if (!busy && address.trim() && (await onSubmit(address))) setAddress('')
  }
  return (
    <form className="rp-row" onSubmit={submit}>
      <Input
        className="rp-grow"
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        value={address}
        onChange={(event) => setAddress(event.target.value)}
      />
      <Action type="submit" variant="primary" busy={busy || !address.trim()}>
        {verb}
      </Action>
    </form>
  )
}
