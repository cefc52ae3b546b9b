/** `.ci/run` has 25 minutes, so it tells the largest stories with fewer of everything. */
export const sized = (small: number, full: number): number => (process.env.DROVER_TEST_SMALL ? small : full);

/** For a costly story of a second forge or tool, or of a feature off the path to a merge. `.ci/run` leaves these out. */
export const EXTRA = { tags: ['extra'] };
