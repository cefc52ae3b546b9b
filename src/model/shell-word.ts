/** One word of a POSIX shell, whatever the text. */
export const shellQuoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** Text as one argument of a shell command. It is quoted only if it must be, since people read commands too. */
export const shellWord = (text: string): string => (/^[\w./=:,@-]+$/.test(text) ? text : shellQuoted(text));
