// One skill: its switches, and when it is opened its text, files, findings and verdicts.
import { Pill, StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import { useAction, useCore, useQuery } from './core.js'
import { Badge, Card, Failure, Findings, Group, Message, said, Switch, Verbatim } from './parts.jsx'

/**
 * @typedef {import('../../index.js').Result<'catalog.ls'>['items'][number]} Skill
 * @typedef {import('../../index.js').Result<'skill.inspect'>} Inspected
 */

const HOSTS = { repertoire: 'Repertoire', claude_code: 'Claude Code', codex: 'Codex' }
const DOTS = /** @type {const} */ ({ loads: 'done', unknown: 'warning', hidden: 'warning', no: 'error' })

/** @param {{ skill: Skill }} props */
export function SkillCard({ skill }) {
  const { t } = useCore()
  const action = useAction()
  const enabled = skill.state !== 'disabled'
  const enable = (/** @type {boolean} */ on) => action.run(on ? 'skill.enable' : 'skill.disable', { name: skill.id })
  return (
    <Card
      title={skill.name}
      badges={
        <>
          <Badge>{skill.zone}</Badge>
          {skill.hot && <Badge tone="info">HOT</Badge>}
          {!skill.model_invocable && <Badge>{t('skill.userOnly')}</Badge>}
          {!enabled && <Badge tone="warning">{t('skill.disabled')}</Badge>}
        </>
      }
      summary={skill.description}
      aside={
        <Switch
          label={t('skill.enable', { name: skill.name })}
          checked={enabled}
          busy={action.busy}
          onChange={enable}
        />
      }
      footer={<Failure>{action.error}</Failure>}
    >
      <Details id={skill.id} />
    </Card>
  )
}

/** @param {{ id: string }} props */
function Details({ id }) {
  const { t } = useCore()
  const action = useAction()
  const { data: skill, error } = useQuery('skill.inspect', { name: id })
  if (!skill) return <Failure>{error}</Failure>
  return (
    <>
      <p className="rp-muted">
        <code>{skill.path}</code> · {t('skill.uses', { count: skill.uses.toLocaleString() })}
      </p>
      <label className="rp-row">
        <span className="rp-grow">
          <strong>HOT</strong> <span className="rp-muted">{t('skill.hot')}</span>
        </span>
        <Switch
          label="HOT"
          checked={skill.hot}
          busy={action.busy}
          onChange={(on) => action.run(on ? 'hot.add' : 'hot.remove', { name: id })}
        />
      </label>
      {typeof skill.trusted === 'boolean' && (
        <label className="rp-row">
          <span className="rp-grow">
            <strong>{t('skill.trust')}</strong> <span className="rp-muted">{t('skill.trust.about')}</span>
          </span>
          <Switch
            label={t('skill.trust')}
            checked={skill.trusted}
            busy={action.busy}
            onChange={(on) => action.run(on ? 'trust.add' : 'trust.remove', { name: id })}
          />
        </label>
      )}
      <Failure>{action.error}</Failure>
      {/* The core renders it: raw HTML is escaped, images are dropped, and only web links stay links. */}
      <div
        className="rp-prose"
        role="region"
        aria-label={t('skill.text')}
        tabIndex={0}
        dangerouslySetInnerHTML={{ __html: skill.html }}
      />
      {skill.files.length > 0 && <Files id={id} files={skill.files} />}
      <Findings findings={skill.findings} />
      <Verdicts hosts={skill.hosts} />
    </>
  )
}

/** @param {{ id: string, files: string[] }} props */
function Files({ id, files }) {
  const { t } = useCore()
  const [path, setPath] = useState('')
  const { data, error } = useQuery('skill.peek', path ? { name: id, path } : undefined)
  return (
    <Group title={t('skill.files')}>
      <div className="rp-line rp-files">
        {files.map((file) => (
          <Pill
            key={file}
            title={file}
            active={file === path}
            aria-pressed={file === path}
            onClick={() => setPath(file === path ? '' : file)}
          >
            <span>{file}</span>
          </Pill>
        ))}
      </div>
      {error?.code === 'not_text' ? <p className="rp-muted">{t('skill.binary')}</p> : <Failure>{error}</Failure>}
      {data && <Verbatim label={data.path}>{data.content}</Verbatim>}
    </Group>
  )
}

/** @param {{ hosts: Inspected['hosts'] }} props */
function Verdicts({ hosts }) {
  const { t } = useCore()
  return (
    <Group title={t('skill.hosts')}>
      <dl className="rp-verdicts">
        {hosts.map(({ host, verdict, cause, fix, elsewhere }) => (
          <div key={host}>
            <dt className="rp-row">
              <StateDot state={elsewhere ? 'warning' : DOTS[verdict]} />
              {host === 'dsh' ? t('skill.plainDsh') : HOSTS[host]}
            </dt>
            <dd>
              {t(`verdict.${verdict}`)}
              {cause && (
                <span className="rp-muted">
                  {' '}
                  · {elsewhere ? <Message name="verdict.elsewhere">{cause}</Message> : said(cause)}
                </span>
              )}
              {fix && <p className="rp-muted">{said(t('fix', { fix }))}</p>}
            </dd>
          </div>
        ))}
      </dl>
    </Group>
  )
}
