import type { ReactNode } from 'react';

export function Logo({ size = 24 }: { size?: number }): ReactNode {
  return (
    <svg width={size} height={size} viewBox="0 0 24 24" aria-hidden="true">
      <rect width="24" height="24" rx="6" fill="#0f766e" />
      <path
        d="m6.5 7.5 4.5 4.5-4.5 4.5M13 7.5l4.5 4.5-4.5 4.5"
        fill="none"
        stroke="white"
        strokeWidth="2.2"
        strokeLinecap="round"
        strokeLinejoin="round"
      />
    </svg>
  );
}
