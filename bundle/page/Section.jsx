// The section's frame: its title and the four views.
import { useId, useState } from 'react'
import { CoreContext, useConnection, useCore, useQuery } from './core.js'
import { Memory } from './Memory.jsx'
import { Failure } from './parts.jsx'
import { Settings } from './Settings.jsx'
import { Skills } from './Skills.jsx'
import { Sources } from './Sources.jsx'

const VIEWS = /** @type {const} */ ([
  ['skills', Skills],
  ['sources', Sources],
  ['memory', Memory],
  ['settings', Settings],
])

/**
 * @param {{ rpc: import('./core.js').Rpc, t: import('./core.js').Translate, useSessions: (select: (state: any) => any)
 *   => any }} props
 */
export function Section({ rpc, t, useSessions }) {
  const cwd = useSessions(({ byId, current }) => byId[current]?.cwd)
  const core = useConnection(rpc, cwd, t)
  const [selected, select] = useState(0)
  const id = useId()

  /** @param {import('react').KeyboardEvent} event */
  function moveBetweenTabs(event) {
    const target = { ArrowLeft: selected - 1, ArrowRight: selected + 1, Home: 0, End: -1 }[event.key]
    if (target === undefined) return
    event.preventDefault()
    const index = (target + VIEWS.length) % VIEWS.length
    select(index)
    document.getElementById(`${id}-${index}`)?.focus()
  }

  return (
    <CoreContext.Provider value={core}>
      <section className="rp">
        <h2>{t('section')}</h2>
        <p className="rp-muted">{cwd ? t('intro.workspace', { cwd }) : t('intro')}</p>
        <div className="rp-tabs" role="tablist" aria-label={t('section')} onKeyDown={moveBetweenTabs}>
          {VIEWS.map(([name], index) => (
            <button
              key={name}
              id={`${id}-${index}`}
              type="button"
              role="tab"
              aria-selected={index === selected}
              aria-controls={`${id}-${index}-panel`}
              tabIndex={index === selected ? 0 : -1}
              onClick={() => select(index)}
            >
              {t(name)}
            </button>
          ))}
        </div>
        <Views key={cwd} id={id} selected={selected} />
      </section>
    </CoreContext.Provider>
  )
}

/**
 * A view stays mounted once it has been shown, so that an install under way and what was typed outlast a look at another.
 * @param {{ id: string, selected: number }} props
 */
function Views({ id, selected }) {
  const core = useCore()
  const [visited, setVisited] = useState([selected])
  if (!visited.includes(selected)) setVisited([...visited, selected])
  // Whatever fails this fails every part of every view, and is said once in their place.
  const { error } = useQuery('config.show', {})
  return VIEWS.map(([name, View], index) => (
    <div
      key={name}
      id={`${id}-${index}-panel`}
      role="tabpanel"
      aria-labelledby={`${id}-${index}`}
      hidden={index !== selected}
    >
      <Failure>{error && !error.code ? { message: core.t('unreachable') } : error}</Failure>
      <CoreContext.Provider value={index === selected && !error ? core : { ...core, revision: undefined }}>
        <div className="rp-stack" hidden={error !== undefined}>
          {visited.includes(index) && <View />}
        </div>
      </CoreContext.Provider>
    </div>
  ))
}
