// Skills drafted from memory, to read and then promote or demote.
import { useAction, useCore, useQuery } from './core.js'
import { Action, Badge, Card, Failure, Findings, Group, Verbatim } from './parts.jsx'

/** @param {{ clusters: import('../../index.js').Result<'memory.status'>['clusters'] }} props */
export function Drafts({ clusters }) {
  const { t } = useCore()
  const action = useAction()
  const { data, error } = useQuery('memory.skill_list', {})
  // In one order whatever their stage, so that a card stays where it is when it is promoted.
  const skills = data
    ? [...data.drafts, ...data.enabled].sort((first, second) => first.name.localeCompare(second.name))
    : []
  if (skills.length === 0 && clusters.length === 0) return <Failure>{error}</Failure>
  return (
    <Group title={t('drafts')}>
      <ul className="rp-list">
        {skills.map((skill) => (
          <DraftCard key={skill.path} skill={skill} />
        ))}
      </ul>
      {clusters.map(({ title, count, ids }) => (
        <div key={ids[0]} className="rp-row">
          <span className="rp-muted rp-grow">{t('drafts.cluster', { title, count })}</span>
          <Action busy={action.busy} onClick={() => action.run('memory.skill_draft', { ids })}>
            {t('drafts.draft')}
          </Action>
        </div>
      ))}
      <Failure>{action.error}</Failure>
    </Group>
  )
}

/** @param {{ skill: import('../../index.js').Result<'memory.skill_list'>['drafts'][number] }} props */
function DraftCard({ skill: { name, stage, description, content, findings } }) {
  const { t } = useCore()
  const action = useAction()
  const verb = stage === 'draft' ? 'promote' : 'demote'
  return (
    <Card
      title={name}
      badges={<Badge tone={stage === 'draft' ? undefined : 'info'}>{t(`stage.${stage}`)}</Badge>}
      summary={description}
      aside={
        <Action
          aria-label={`${t(verb)} ${name}`}
          busy={action.busy}
          onClick={() => action.run(`memory.skill_${verb}`, { name })}
        >
          {t(verb)}
        </Action>
      }
      footer={<Failure>{action.error}</Failure>}
    >
      {/* Unrendered, so that the user approves every character that the model will get. */}
      <Verbatim label={name}>{content}</Verbatim>
      <Findings findings={findings} />
    </Card>
  )
}
