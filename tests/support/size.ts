/** `.ci/run` has 25 minutes, so it tells the largest stories with fewer of everything. */
export const sized = (small: number, full: number): number => (process.env.DROVER_TEST_SMALL ? small : full);

/** For a story that repeats another with a second forge or tool. `.ci/run` leaves these out. */
export const VARIATION = { tags: ['variation'] };
