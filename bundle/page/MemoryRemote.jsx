// Connecting memory to a git remote, syncing, and settling what both sides changed.
import { useState } from 'react'
import { useAction, useCore, useQuery } from './core.js'
import { Action, AddressForm, Diff, Failure, Group, linesOf, Outcome } from './parts.jsx'

/** @param {{ status?: import('../../index.js').Result<'memory.status'> }} props */
export function MemoryRemote({ status }) {
  const { t } = useCore()
  const action = useAction()
  const [changing, setChanging] = useState(false)
  const [synced, setSynced] = useState(
    /** @type {import('../../index.js').Result<'memory.sync'> | undefined} */ (undefined),
  )
  const [kept, setKept] = useState(/** @type {string[]} */ ([]))
  const conflicts = useQuery('memory.conflicts', status?.conflicts.length ? {} : undefined).data?.conflicts ?? []

  /** @param {string | null} [copy] */
  function settled(copy) {
    action.clear()
    if (copy) setKept([...kept, copy])
  }

  /** @param {string} url */
  async function connect(url) {
    const result = await action.run('memory.connect', { url })
    setSynced(result)
    setChanging(!result)
    return result
  }

  return (
    <>
      <section className="rp-panel" aria-label={t('remote')}>
        <div className="rp-row">
          <span className="rp-grow">{status?.remote ? <code>{status.remote}</code> : t('remote.none')}</span>
          {status?.remote && (
            <>
              <Action variant="ghost" aria-expanded={changing} onClick={() => setChanging(!changing)}>
                {t('remote.change')}
              </Action>
              <Action
                variant="primary"
                busy={action.busy}
                onClick={async () => setSynced(await action.run('memory.sync', {}))}
              >
                {t('remote.sync')}
              </Action>
            </>
          )}
        </div>
        {status?.remote && (
          <p className="rp-muted" role="status">
            {t('remote.state', { ahead: status.ahead, behind: status.behind })}
            {synced && ` · ${t('remote.synced', { ...synced })}`}
          </p>
        )}
        {(!status?.remote || changing) && (
          <AddressForm label={t('remote.address')} verb={t('remote.connect')} busy={action.busy} onSubmit={connect} />
        )}
        {/* The core's message for a conflict points to commands, where the page has buttons. */}
        {!(action.error?.code === 'conflict' && status?.conflicts.length) && <Outcome action={action} />}
        {kept.map((path) => (
          <p key={path} className="rp-muted">
            {t('report.kept')} <code>{path}</code>
          </p>
        ))}
      </section>
      {status && conflicts.length > 0 && (
        <Group title={t('conflicts')}>
          <p role="alert">{t('conflicts.about')}</p>
          <ul className="rp-list">
            {conflicts.map((conflict) => (
              <Conflict key={conflict.path} conflict={conflict} repository={status.path} onSettled={settled} />
            ))}
          </ul>
        </Group>
      )}
    </>
  )
}

/**
 * @param {{ conflict: import('../../index.js').Result<'memory.conflicts'>['conflicts'][number],
 *   repository: string, onSettled(kept?: string | null): void }} props
 */
function Conflict({ conflict, repository, onSettled }) {
  const { t } = useCore()
  const action = useAction()
  return (
    <li className="rp-note rp-stack">
      <strong>{conflict.path.split('/').at(-1)}</strong>
      <Side label={t('side.ours')} text={conflict.ours} other={conflict.theirs} />
      <Side label={t('side.theirs')} text={conflict.theirs} other={conflict.ours} />
      <p className="rp-muted">
        {t('conflicts.byHand')} <code>{`${repository}/${conflict.path}`}</code>
      </p>
      <div className="rp-line">
        {
          /** @type {const} */ (['ours', 'theirs', 'both', 'edited']).map((strategy) => (
            <Action
              key={strategy}
              busy={action.busy}
              onClick={async () => {
                const result = await action.run('memory.resolve', { path: conflict.path, strategy })
                if (result) onSettled(result.kept)
              }}
            >
              {t(`take.${strategy}`)}
            </Action>
          ))
        }
      </div>
      <Failure>{action.error}</Failure>
    </li>
  )
}

/**
 * One side of a conflict, with the lines marked that the other lacks.
 * @param {{ label: string, text: string | null, other: string | null }} props
 */
function Side({ label, text, other }) {
  const { t } = useCore()
  const shared = new Set(linesOf(other ?? ''))
  const signOf = (/** @type {string} */ line) => (text === null ? '-' : shared.has(line) ? undefined : '+')
  return <Diff label={label} text={text ?? t('side.removed')} signOf={signOf} />
}
