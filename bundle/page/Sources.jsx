// Installing skills from git, and keeping them current.
import { useState } from 'react'
import { useAction, useCore, useQuery } from './core.js'
import { Action, AddressForm, Badge, Card, Empty, Failure, More, Outcome, PAGE } from './parts.jsx'
import { SourceReport } from './SourceReport.jsx'

/**
 * @typedef {import('../../index.js').Result<'source.list'>['items'][number]} Source
 * @typedef {import('./SourceReport.jsx').Report | undefined} MaybeReport
 */

export function Sources() {
  const { t } = useCore()
  const action = useAction()
  const { data, error } = useQuery('source.list', {})
  // A removal is reported here too, since its own card is gone by then.
  const [report, setReport] = useState(/** @type {MaybeReport} */ (undefined))

  /** @param {string} source */
  async function install(source) {
    setReport(undefined)
    const result = await action.run('source.install', { source: source.trim() })
    setReport(result)
    return result?.ok
  }

  return (
    <>
      <section className="rp-panel" aria-label={t('install')}>
        <AddressForm label={t('install.address')} verb={t('install')} busy={action.busy} onSubmit={install} />
        <p className="rp-muted">{t('install.about')}</p>
        <Outcome action={action} />
      </section>
      {report && (
        <SourceReport report={report}>
          <Action variant="ghost" onClick={() => setReport(undefined)}>
            {t('dismiss')}
          </Action>
        </SourceReport>
      )}
      <Failure>{error}</Failure>
      {data?.items.length === 0 && <Empty>{t('sources.none')}</Empty>}
      <ul className="rp-list" aria-label={t('sources')}>
        {data?.items.map((source) => (
          <SourceCard key={`${source.project} ${source.source}`} source={source} onRemoved={setReport} />
        ))}
      </ul>
    </>
  )
}

/** @param {{ source: Source, onRemoved(report: MaybeReport): void }} props */
function SourceCard({ source: { source, project, ref, commit, skills }, onRemoved }) {
  const { t } = useCore()
  const action = useAction()
  const [report, setReport] = useState(/** @type {MaybeReport} */ (undefined))
  const [limit, setLimit] = useState(PAGE)
  const [confirming, setConfirming] = useState(false)
  const previewed = (/** @type {string[]} */ ...statuses) =>
    report?.applied === false && report.items.some(({ status }) => statuses.includes(status))
  const update = async (/** @type {{ new?: boolean, prune?: boolean }} */ extent) =>
    setReport(await action.run('source.update', { source, project, ...extent }))
  const preview = async () => setReport(await action.run('source.reconcile', { source, project, diff: true }))
  const remove = async () => onRemoved(await action.run('source.remove', { source, project }))

  const footer = (
    <div className="rp-card-foot rp-stack">
      <Outcome action={action} />
      {report && (
        <SourceReport report={report}>
          {previewed('changed', 'conflict', 'absent') && (
            <Action variant="primary" busy={action.busy} onClick={() => update({})}>
              {t('update.apply')}
            </Action>
          )}
          {previewed('new') && (
            <Action busy={action.busy} onClick={() => update({ new: true })}>
              {t('update.new')}
            </Action>
          )}
          {previewed('missing') && (
            <Action busy={action.busy} onClick={() => update({ prune: true })}>
              {t('update.prune')}
            </Action>
          )}
          <Action variant="ghost" onClick={() => setReport(undefined)}>
            {t('dismiss')}
          </Action>
        </SourceReport>
      )}
      {skills
        .filter(({ conflicts }) => conflicts.length > 0)
        .map((skill) => (
          <Conflict key={skill.id} skill={skill} project={project} onSettled={setReport} />
        ))}
    </div>
  )
  return (
    <Card
      title={source}
      badges={project && <Badge>{t('sources.project')}</Badge>}
      summary={[t('sources.count', { count: skills.length.toLocaleString() }), ref, commit?.slice(0, 7)]
        .filter(Boolean)
        .join(' · ')}
      aside={
        <Action busy={action.busy} onClick={preview}>
          {t('update.check')}
        </Action>
      }
      footer={footer}
    >
      {skills.slice(0, limit).map(({ id, name, state, trusted }) => (
        <div key={id} className="rp-row">
          <span>{name}</span>
          {state === 'missing' && <Badge tone="warning">{t('status.missing')}</Badge>}
          {trusted && <Badge tone="info">{t('sources.trusted')}</Badge>}
          <span className="rp-grow" />
          <Action
            variant="ghost"
            aria-label={`${t('uninstall')} ${name}`}
            busy={action.busy}
            onClick={async () => onRemoved(await action.run('source.uninstall', { name: id, project }))}
          >
            {t('uninstall')}
          </Action>
        </div>
      ))}
      <More shown={limit} count={skills.length} onMore={() => setLimit(limit + PAGE)} />
      <div className="rp-row">
        <span className="rp-muted rp-grow">{confirming && t('sources.confirm')}</span>
        {confirming && (
          <Action variant="primary" busy={action.busy} onClick={remove}>
            {t('remove')}
          </Action>
        )}
        <Action onClick={() => setConfirming(!confirming)}>{t(confirming ? 'cancel' : 'sources.remove')}</Action>
      </div>
    </Card>
  )
}

/** @param {{ skill: Source['skills'][number], project: boolean, onSettled(report: MaybeReport): void }} props */
function Conflict({ skill: { id, name, conflicts, marked_copy }, project, onSettled }) {
  const { t } = useCore()
  const action = useAction()
  return (
    <section className="rp-panel" aria-label={`${t('status.conflict')} ${name}`}>
      <span className="rp-line">
        <strong>{name}</strong>
        <Badge tone="error">{t('status.conflict')}</Badge>
      </span>
      <p>{t('conflict.cause', { files: conflicts.join(', ') })}</p>
      {marked_copy && (
        <p className="rp-muted">
          {t('conflict.marked')} <code>{marked_copy}</code>
        </p>
      )}
      <div className="rp-line">
        {
          /** @type {const} */ (['ours', 'theirs', 'edited']).map((take) => (
            <Action
              key={take}
              busy={action.busy}
              onClick={async () => onSettled(await action.run('source.resolve', { name: id, take, project }))}
            >
              {t(`take.${take}`)}
            </Action>
          ))
        }
      </div>
      <Failure>{action.error}</Failure>
    </section>
  )
}
