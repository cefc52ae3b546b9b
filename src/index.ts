export type { Finding, Risk } from './model/finding.ts';
