/** What a token may do: read, or also steer. */
export const ROLES = ['viewer', 'operator'] as const;
