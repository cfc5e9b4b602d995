// What DSH's web client lends to the page.

declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ButtonHTMLAttributes, FC, InputHTMLAttributes, ReactNode } from 'react'

  export const Button: FC<
    ButtonHTMLAttributes<HTMLButtonElement> & {
      variant?: 'primary' | 'ghost' | 'outline'
      size?: 'md' | 'sm'
      icon?: ReactNode
    }
  >
  export const Input: FC<InputHTMLAttributes<HTMLInputElement> & { icon?: ReactNode }>
  export const Pill: FC<ButtonHTMLAttributes<HTMLButtonElement> & { active?: boolean }>
  export const StateDot: FC<{ state: 'done' | 'warning' | 'ongoing' | 'error'; size?: number }>
  export const IconChevronDownOutline14: FC<{ className?: string }>
  export const IconSearchOutline16: FC
}

declare module '*.css' {
  const text: string
  export default text
}
