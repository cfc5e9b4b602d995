// What was remembered, the skills that grew from it, and its remote.
import { useState } from 'react'
import { useAction, useCore, useQuery } from './core.js'
import { Drafts } from './Drafts.jsx'
import { MemoryRemote } from './MemoryRemote.jsx'
import { Action, Badge, Card, Empty, Failure, Group, More, PAGE, said, SearchBox, Verbatim } from './parts.jsx'

/** @typedef {import('../../index.js').Result<'memory.show'>} MemoryRecord */

const STATES = /** @type {const} */ (['active', 'forgotten', 'superseded', 'expired'])

export function Memory() {
  const { t } = useCore()
  const { data: status, error } = useQuery('memory.status', {})
  return (
    <>
      <Failure>{error}</Failure>
      {status?.enabled === false && <p className="rp-muted">{said(t('memory.off'))}</p>}
      <MemoryRemote status={status} />
      <Drafts clusters={status?.clusters ?? []} />
      <Records />
    </>
  )
}

function Records() {
  const { t } = useCore()
  const [query, setQuery] = useState('')
  const [state, setState] = useState(/** @type {MemoryRecord['status']} */ ('active'))
  const [limit, setLimit] = useState(PAGE)
  const isSearching = query.trim() !== ''
  const timeline = useQuery('memory.timeline', { status: state, limit })
  const found = useQuery('memory.recall', isSearching ? { query, limit: limit + 1 } : undefined)
  const ranked = isSearching ? found.data?.items : undefined
  const items = ranked?.slice(0, limit) ?? timeline.data?.items
  return (
    <Group title={t('memory.timeline')}>
      <div className="rp-row">
        <SearchBox
          label={t('memory.search')}
          value={query}
          onChange={(text) => (setQuery(text), setState('active'), setLimit(PAGE))}
        />
        <select
          aria-label={t('memory.state')}
          value={state}
          onChange={({ target }) => (setState(STATES[target.selectedIndex]), setQuery(''), setLimit(PAGE))}
        >
          {STATES.map((name) => (
            <option key={name} value={name}>
              {t(`state.${name}`)}
            </option>
          ))}
        </select>
      </div>
      <Failure>{timeline.error ?? found.error}</Failure>
      {timeline.data?.broken.map(({ path, reason }) => (
        <Failure key={path}>{{ code: 'damaged', message: `${path}: ${reason}` }}</Failure>
      ))}
      {items?.length === 0 && (
        <Empty>{said(t(isSearching || state !== 'active' ? 'memory.unmatched' : 'memory.none'))}</Empty>
      )}
      <ul className="rp-list" aria-label={t('memory.timeline')}>
        {items?.map((record) => (
          <RecordCard key={record.path} record={record} />
        ))}
      </ul>
      {items && (
        <More
          shown={items.length}
          count={ranked?.length ?? timeline.data?.count ?? 0}
          onMore={() => setLimit(limit + PAGE)}
        />
      )}
    </Group>
  )
}

/** @param {{ record: MemoryRecord }} props */
function RecordCard({ record }) {
  const { t } = useCore()
  const action = useAction()
  const { id, kind, title, status, project, created_at } = record
  const verb = status === 'forgotten' ? 'restore' : 'forget'
  return (
    <Card
      title={title}
      badges={
        <>
          <Badge tone={kind === 'warning' ? 'warning' : undefined}>{t(`kind.${kind}`)}</Badge>
          {!project && <Badge tone="info">{t('memory.global')}</Badge>}
        </>
      }
      summary={[
        created_at && new Date(created_at).toLocaleString(t('locale'), { dateStyle: 'medium', timeStyle: 'short' }),
        project,
        ...record.tags.map((tag) => `#${tag}`),
      ]
        .filter(Boolean)
        .join(' · ')}
      aside={
        <Action
          aria-label={`${t(verb)} ${title}`}
          busy={action.busy}
          onClick={() => action.run(`memory.${verb}`, { id })}
        >
          {t(verb)}
        </Action>
      }
      footer={<Failure>{action.error}</Failure>}
    >
      <Content record={record} />
      {project && status === 'active' && (
        <div className="rp-row">
          <span className="rp-muted rp-grow">{t('memory.local')}</span>
          <Action busy={action.busy} onClick={() => action.run('memory.scope', { id, global: true })}>
            {t('memory.makeGlobal')}
          </Action>
        </div>
      )}
    </Card>
  )
}

/**
 * A search cuts content to its budget.
 * @param {{ record: MemoryRecord }} props
 */
function Content({ record }) {
  const whole = useQuery('memory.show', record.truncated ? { id: record.id } : undefined)
  return <Verbatim label={record.title}>{(whole.data ?? record).content}</Verbatim>
}
