interface Comments {
  /** Tells apart the comments that Drover keeps on one pull request. */
  topic?: string;
  /** Those written with Drover's account, oldest first. */
  own: readonly { id: number; body: string }[];
  add(body: string): Promise<unknown>;
  change(id: number, body: string): Promise<unknown>;
  remove(id: number): Promise<unknown>;
}

/** The marker counts only at the start: a person who lends Drover their account may quote its comment. */
export async function keepOneComment(text: string, { topic, own, add, change, remove }: Comments): Promise<void> {
  const marker = `<!-- drover${topic ? `:${topic}` : ''} -->`;
  const body = `${marker}\n\n${text}`.trimEnd();
  const [kept, ...spare] = own.filter((comment) => comment.body.startsWith(marker));
  if (!kept) await add(body);
  else if (!sameText(kept.body, body)) await change(kept.id, body);
  for (const { id } of spare) await remove(id);
}

/** Forges trim a text and change its line ends. */
export function sameText(one: string, other: string): boolean {
  const plain = (text: string): string => text.replaceAll('\r', '').trim();
  return plain(one) === plain(other);
}
