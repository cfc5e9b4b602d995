// Synthetic, valid skills for timing. A small corpus is a subset of a larger one, and each is the same on every run.
// Bodies are log-normal (median 7 KB, p99 37 KB), descriptions about 200 characters; about 10% use a block scalar,
// 30% have nested `metadata` and 14% are Chinese. The text has no meaning, so it says nothing of ranking.
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { packageRoot } from '../bundle/layout.js'

let state = 1
function random() { // mulberry32
  state = (state + 0x6d2b79f5) | 0
  let x = Math.imul(state ^ (state >>> 15), state | 1)
  x ^= x + Math.imul(x ^ (x >>> 7), x | 61)
  return ((x ^ (x >>> 14)) >>> 0) / 2 ** 32
}
const between = (low, high) => low + Math.floor(random() * (high - low + 1))
const pick = (list) => list[Math.floor(random() * list.length)]
const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random())
const words = (text) => text.trim().split(/\s+/)

const VERBS = words(`create review debug deploy migrate analyze convert generate audit test optimize document
  refactor monitor extract validate summarize design configure search translate publish profile plan`)
const SUBJECTS = words(`pdf spreadsheet react postgres docker kubernetes terraform python rust typescript graphql redis
  kafka android swift django css markdown slides invoice email calendar git changelog pipeline dataset chart video
  audio image contract resume schema cache queue webhook oauth logging metrics billing genome notebook shader firmware`)
const COMMON = words(`the to and a of for in with use is when or that on file this it if not run from be each user
  as are by code all data check before should then output add step error new only after can first name set project
  must into value example result command format list change path request default input keep make read write report
  version type build script option source return field table tool existing required missing current local between`)
const COMMON_ZH = words(`的 使用 在 和 文件 用户 需要 是 进行 数据 如果 生成 可以 检查 代码 输出 配置 项目 步骤 时 分析 内容 创建
  运行 结果 工具 错误 格式 测试 文档 确认 支持 命令 模板 参数 任务 报告 请求 版本 优化 部署 接口 服务 搜索 图片 表格 翻译 审查
  数据库 日志 性能 安全 权限 缓存 脚本 流程 设计 总结 提取 转换 发布 监控 迁移 调试 视频 邮件 合同 发票 简历 图表`)
const SYLLABLES = words(`ba con de ex fi gra hy in jo ka lo men no op pre qua re sta tor un ver wa xi yo zen al ber cu
  dis el for gen im lat mi nor pol ri sub ter ul vi ing tion ment ly ic ous ize er`)
const HANZI = [...new Set([...COMMON_ZH.join('') + '天地山水风云电光金木火土东西南北上下前后高低快慢新旧长短明暗开关读写收送买卖学问'])].filter((c) => c !== '的')

// Real words take the top ranks, invented ones fill the long tail.
function vocabulary(head, size, invent) {
  const all = new Set(head)
  while (all.size < size) all.add(invent())
  return [...all]
}
const invented = (parts, low, high) => () => Array.from({ length: between(low, high) }, () => pick(parts)).join('')
const ENGLISH = { list: vocabulary([...COMMON, ...VERBS, ...SUBJECTS], 50000, invented(SYLLABLES, 2, 4)), gap: ' ', stop: '.', length: [6, 18] }
const CHINESE = { list: vocabulary(COMMON_ZH, 12000, invented(HANZI, 2, 3)), gap: '', stop: '。', length: [6, 16] }
// A log-uniform rank has probability proportional to 1/rank.
const zipf = ({ list }) => list[Math.floor(Math.exp(random() * Math.log(list.length + 1))) - 1]

function phrase(language, topic, length, topicShare = 0.08) {
  let text = ''
  for (let i = 0; i < length; i++) text += (i ? language.gap : '') + (random() < topicShare ? pick(topic) : zipf(language))
  return text[0].toUpperCase() + text.slice(1)
}
const sentence = (language, topic, topicShare) => phrase(language, topic, between(...language.length), topicShare) + language.stop

function frontmatter(name, language, topic) {
  const target = between(110, 230) + (language === CHINESE ? 14 : -6)
  const parts = []
  while (parts.join(language.gap).length < target) parts.push(sentence(language, topic, 0.25))
  const text = parts.join(language.gap)
  const style = random()
  const lines = [`name: ${name}`]
  if (style < 0.1) lines.push(`description: ${pick(['>', '>-', '|'])}`, ...parts.map((part) => `  ${part}`))
  else lines.push(`description: ${style < 0.3 ? JSON.stringify(text) : text}`)
  if (random() < 0.2) lines.push(`license: ${pick(['MIT', 'Apache-2.0'])}`)
  if (random() < 0.3) {
    lines.push('metadata:', `  author: ${pick(ENGLISH.list)}-team`, `  version: "${between(0, 3)}.${between(0, 9)}"`)
    if (random() < 0.5) lines.push(`  tags: [${topic.slice(0, 3).join(', ')}]`)
    if (random() < 0.3) lines.push('  requires:', '    bins:', `      - ${pick(SUBJECTS)}`)
  }
  return `---\n${lines.join('\n')}\n---\n`
}

function block(language, topic) {
  const some = (low, high, make) => Array.from({ length: between(low, high) }, (_, i) => make(i))
  const kind = random()
  if (kind < 0.2) return `## ${phrase(language, topic, between(1, 4), 0.3)}`
  if (kind < 0.55) return some(1, 4, () => sentence(language, topic)).join(language.gap)
  if (kind < 0.75) return some(2, 5, () => `- ${sentence(language, topic)}`).join('\n')
  if (kind < 0.85) return some(2, 5, (i) => `${i + 1}. ${sentence(language, topic)}`).join('\n')
  const commands = some(1, 4, () => `${pick(SUBJECTS)} ${pick(VERBS)} --${zipf(ENGLISH)} ./${zipf(ENGLISH)}.json`)
  return ['```sh', ...commands, '```'].join('\n')
}

const SIGMA = Math.log(37 / 7) / 2.3263 // 2.3263 is the normal distribution's 99th percentile
const stateAfterVocabulary = state

function writeSkills(count, folder) {
  state = stateAfterVocabulary
  const taken = new Set()
  for (let i = 0; i < count; i++) {
    const language = random() < 0.14 ? CHINESE : ENGLISH
    const subject = pick(SUBJECTS)
    const verb = pick(VERBS)
    let name = `${verb}-${subject}`
    while (taken.has(name)) name = `${verb}-${subject}-${pick(ENGLISH.list)}`
    taken.add(name)
    const topic = [subject, language === CHINESE ? pick(COMMON_ZH.slice(20)) : verb, ...Array.from({ length: 5 }, () => pick(language.list))]
    const blocks = [frontmatter(name, language, topic), `# ${phrase(language, topic, 3, 1)}`]
    // Start at half a block, since the last block overshoots by that much on average.
    for (let bytes = 150, target = 7000 * Math.exp(SIGMA * normal()); bytes < target;) {
      blocks.push(block(language, topic))
      bytes += Buffer.byteLength(blocks.at(-1)) + 2
    }
    mkdirSync(join(folder, name))
    writeFileSync(join(folder, name, 'SKILL.md'), `${blocks[0]}\n${blocks.slice(1).join('\n\n')}\n`)
  }
}

/** A folder of `count` skills, made once and kept under .cache/. */
export function corpus(count) {
  const folder = join(packageRoot, '.cache', 'corpus', String(count))
  if (!existsSync(folder)) {
    rmSync(`${folder}.partial`, { recursive: true, force: true })
    mkdirSync(`${folder}.partial`, { recursive: true })
    writeSkills(count, `${folder}.partial`)
    renameSync(`${folder}.partial`, folder)
  }
  return folder
}
