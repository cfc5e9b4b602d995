// Connecting memory to a git remote, syncing, and settling what both sides changed.
import { useState } from 'react'
import { useAction, useCore, useQuery } from './core.js'
import { Action, AddressForm, Badge, Failure, Group, Outcome, Verbatim } from './parts.jsx'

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
                disabled={action.busy}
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
        <Outcome action={action} />
        {kept.map((path) => (
          <p key={path} className="rp-muted">
            {t('report.kept')} <code>{path}</code>
          </p>
        ))}
      </section>
      {conflicts.length > 0 && (
        <Group title={t('conflicts')}>
          <ul className="rp-list">
            {conflicts.map((conflict) => (
              <Conflict key={conflict.path} conflict={conflict} onSettled={settled} />
            ))}
          </ul>
        </Group>
      )}
    </>
  )
}

/**
 * @param {{ conflict: import('../../index.js').Result<'memory.conflicts'>['conflicts'][number],
 *   onSettled(kept?: string | null): void }} props
 */
function Conflict({ conflict, onSettled }) {
  const { t } = useCore()
  const action = useAction()
  return (
    <li className="rp-note rp-stack">
      <span>
        <Badge tone="error">{t('status.conflict')}</Badge> <code>{conflict.path}</code>
      </span>
      {
        /** @type {const} */ (['ours', 'theirs']).map((side) => (
          <div key={side}>
            <p className="rp-muted">{t(`side.${side}`)}</p>
            <Verbatim label={t(`side.${side}`)}>{conflict[side] ?? t('side.removed')}</Verbatim>
          </div>
        ))
      }
      <div className="rp-line">
        {
          /** @type {const} */ (['ours', 'theirs', 'both']).map((strategy) => (
            <Action
              key={strategy}
              disabled={action.busy}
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
