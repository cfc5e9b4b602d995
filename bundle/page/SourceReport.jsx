// What an install, an update or a removal did, or would do.
import { useState } from 'react'
import { useCore } from './core.js'
import { Badge, Diff, Failure, Findings, More, PAGE, said } from './parts.jsx'

/** @typedef {import('../../index.js').Result<'source.update'>} Report */

/** @type {Partial<Record<Report['items'][number]['status'], 'warning' | 'error'>>} */
const TONES = { missing: 'warning', absent: 'warning', conflict: 'error', failed: 'error' }

/**
 * `children` are the buttons that act on it.
 * @param {{ report: Report, children: import('react').ReactNode }} props
 */
export function SourceReport({ report, children }) {
  const { t } = useCore()
  const [limit, setLimit] = useState(PAGE)
  const items = report.items.filter(({ status }) => status !== 'unchanged')
  const title = t(report.applied ? 'report.done' : 'report.preview')
  return (
    <section className="rp-stack" aria-label={title}>
      <div className="rp-line">
        <h3 className="rp-grow" role="status">
          {items.length === 0 && report.ok ? t('report.current') : title}
        </h3>
        {children}
      </div>
      {report.sources.map(({ source, error }) => (
        <Failure key={source}>{error}</Failure>
      ))}
      {report.notes.map((note) => (
        <p key={note} className="rp-muted">
          {said(note)}
        </p>
      ))}
      {items.slice(0, limit).map((item) => (
        <Item key={item.id} item={item} />
      ))}
      <More shown={limit} count={items.length} onMore={() => setLimit(limit + PAGE)} />
    </section>
  )
}

/** @param {{ item: Report['items'][number] }} props */
function Item({ item }) {
  const { t } = useCore()
  return (
    <div className="rp-group">
      <span className="rp-line">
        <strong>{item.name}</strong>
        <Badge tone={TONES[item.status] ?? 'info'}>{t(`status.${item.status}`)}</Badge>
        {item.scripts.length > 0 && !item.trusted && (
          <Badge tone="warning">{t(item.trust_lapsed ? 'report.lapsed' : 'report.scripts')}</Badge>
        )}
      </span>
      <Failure>{item.error}</Failure>
      {item.moved && (
        <p className="rp-muted">
          {t('report.moved')} <code>{item.moved.to}</code>
        </p>
      )}
      {item.kept.map((path) => (
        <p key={path} className="rp-muted">
          {t('report.kept')} <code>{path}</code>
        </p>
      ))}
      {item.diff && <Diff label={t('report.theirs')} text={item.diff} />}
      {item.local_diff && <Diff label={t('report.ours')} text={item.local_diff} />}
      <Findings findings={item.findings} />
    </div>
  )
}
