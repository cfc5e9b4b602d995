// The catalog: what the menu costs, what is broken or shadowed, and the skills.
import { useState } from 'react'
import { useCore, useQuery } from './core.js'
import { Action, Badge, Empty, Failure, Group, Message, More, PAGE, said, SearchBox, Verbatim } from './parts.jsx'
import { SkillCard } from './SkillCard.jsx'

const FIRST_PROBLEMS = 3

export function Skills() {
  const { t } = useCore()
  const [query, setQuery] = useState('')
  const [zone, setZone] = useState('')
  const [limit, setLimit] = useState(PAGE)
  const isSearching = query.trim() !== ''
  const listing = useQuery('catalog.ls', { zone: zone || undefined, limit })
  // One more than is shown, to know whether there are more.
  const found = useQuery(
    'catalog.search',
    isSearching ? { query, zone: zone || undefined, limit: limit + 1 } : undefined,
  )
  const ranked = isSearching ? found.data?.items : undefined
  const items = ranked?.slice(0, limit) ?? listing.data?.items

  /**
   * A name can belong to several zones, as each Claude Code plugin has its own.
   * @type {Map<string, number>}
   */
  const zones = new Map()
  for (const { name, count } of listing.data?.zones ?? [])
    if (count > 0 || name === zone) zones.set(name, (zones.get(name) ?? 0) + count)

  return (
    <>
      <MenuCost />
      <div className="rp-row">
        <SearchBox label={t('skills.search')} value={query} onChange={(text) => (setQuery(text), setLimit(PAGE))} />
        <select aria-label={t('zone')} value={zone} onChange={(event) => (setZone(event.target.value), setLimit(PAGE))}>
          <option value="">{t('zone.all')}</option>
          {[...zones].map(([name, count]) => (
            <option key={name} value={name}>
              {name} ({count.toLocaleString()})
            </option>
          ))}
        </select>
      </div>
      <Failure>{listing.error ?? found.error}</Failure>
      {listing.data && !isSearching && <Problems listing={listing.data} zone={zone} />}
      {isSearching && !ranked && !found.error && (
        <p className="rp-muted" role="status">
          {t('skills.searching')}
        </p>
      )}
      {items?.length === 0 && <Empty>{t(isSearching ? 'skills.unmatched' : 'skills.none')}</Empty>}
      <ul className="rp-list" aria-label={t('skills')}>
        {items?.map((skill) => (
          <SkillCard key={skill.id} skill={skill} />
        ))}
      </ul>
      {items && (
        <More
          shown={items.length}
          count={ranked?.length ?? listing.data?.count ?? 0}
          onMore={() => setLimit(limit + PAGE)}
        />
      )}
    </>
  )
}

function MenuCost() {
  const { t } = useCore()
  const [open, setOpen] = useState(false)
  const menu = useQuery('catalog.status', {}).data?.menu
  const figures = Object.fromEntries(Object.entries(menu ?? {}).map(([key, value]) => [key, value.toLocaleString()]))
  const share = menu ? Math.min(1, menu.chars / (menu.full_chars || 1)) : 0
  return (
    <div className="rp-panel">
      <div className="rp-row">
        <span className="rp-grow">
          {menu ? t(menu.chars < menu.full_chars ? 'menu.cost' : 'menu.whole', figures) : '…'}
        </span>
        <Action aria-expanded={open} onClick={() => setOpen(!open)}>
          {t(open ? 'menu.hide' : 'menu.show')}
        </Action>
      </div>
      <div className="rp-meter" role="meter" aria-label={t('menu.share')} aria-valuenow={Math.round(share * 100)}>
        <div style={{ width: `${share * 100}%` }} />
      </div>
      <span className="rp-muted">{menu ? t('menu.parts', figures) : '…'}</span>
      {open && <Verbatim label={t('menu.text')}>{menu?.menu}</Verbatim>}
    </div>
  )
}

/** @param {{ listing: import('../../index.js').Result<'catalog.ls'>, zone: string }} props */
function Problems({ listing: { broken, shadows }, zone }) {
  const { t } = useCore()
  const [limit, setLimit] = useState(FIRST_PROBLEMS)
  const problems = [...broken, ...shadows].filter((problem) => !zone || problem.zone === zone)
  if (problems.length === 0) return null
  return (
    <Group title={t('problems', { count: problems.length.toLocaleString() })}>
      <ul className="rp-list">
        {problems.slice(0, limit).map((problem) => {
          const isBroken = 'reason' in problem
          return (
            <li key={problem.path} className="rp-note">
              <span className="rp-line">
                <strong>{problem.name}</strong>
                <Badge tone={isBroken ? 'error' : 'warning'}>{t(isBroken ? 'broken' : 'shadowed')}</Badge>
              </span>
              <code className="rp-muted">
                {problem.path}
                {isBroken && problem.line ? `:${problem.line}` : ''}
              </code>
              <span>
                {isBroken ? (
                  <Message name={`rule.${problem.rule}`}>{problem.reason}</Message>
                ) : (
                  t('shadowed.cause', { path: problem.shadowed_by_path })
                )}
              </span>
              <span className="rp-muted">
                {said(t('fix', { fix: isBroken ? problem.fix : t('shadowed.fix', { id: problem.id }) }))}
              </span>
            </li>
          )
        })}
      </ul>
      <More shown={limit} count={problems.length} onMore={() => setLimit(limit + PAGE)} />
    </Group>
  )
}
