export type { Bearer, Change, Problem, Status } from '../../src/server/shapes/common.ts';
export type { Migration, Overview, Plan } from '../../src/server/shapes/overview.ts';
export type * from '../../src/server/shapes/row-detail.ts';
export type * from '../../src/server/shapes/rows.ts';
export type * from '../../src/server/shapes/workers.ts';
