// Markdown tables on stdout.

const cell = (value) => {
  if (typeof value !== 'number') return value ?? '–'
  return value.toLocaleString('en', Math.abs(value) >= 100 || Number.isInteger(value) ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 2 })
}

export const ratio = (theirs, ours) => (theirs && ours ? `${cell(theirs / ours)}x` : undefined)

export function table(title, header, rows) {
  console.log(`\n### ${title}\n\n${[header, header.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n')}`)
}
