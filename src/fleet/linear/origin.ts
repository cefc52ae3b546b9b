/** Where tickets' rows, and their reverts, came from. A run that names targets covers this origin as well. */
export const TICKET_ORIGIN = 'linear:';
