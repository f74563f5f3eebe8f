export interface Message {
  text: string;
  to?: string;
}

/** A leading `@name` addresses the message. The sidecar refuses a name that is not on the team. */
export function parseMessage(draft: string): Message {
  const [, to, text] = /^\s*@([\p{L}\p{N}_-]+)[,:]?(?:\s+|$)(.*)$/su.exec(draft) ?? [];
  return to === undefined ? { text: draft.trim() } : { text: (text ?? "").trim(), to };
}

/** The names that an `@` being typed could become. */
export function completions(draft: string, team: readonly string[]): string[] {
  const typed = /^@(\S*)$/.exec(draft)?.[1]?.toLowerCase();
  return typed === undefined ? [] : team.filter((name) => name.toLowerCase().startsWith(typed));
}
