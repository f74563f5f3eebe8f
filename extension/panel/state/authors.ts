const others: Record<string, { label: string; icon: string }> = {
  user: { label: "You", icon: "account" },
  system: { label: "AutoDev", icon: "gear" },
  audit: { label: "Audit", icon: "law" },
};

/** As many as styles/thread.css has colours for. */
const colours = 6;

export interface Author {
  label: string;
  /** Participants have their initial instead. */
  icon?: string;
  /** Names a colour in styles/thread.css. */
  colour: string;
}

/** Members of the team get their colours in order, so that no two of the first six look alike. */
export function authorOf(name: string, team: readonly string[]): Author {
  const other = Object.hasOwn(others, name) ? others[name] : undefined;
  if (other) return { ...other, colour: name };
  const place = team.indexOf(name);
  return { label: name, colour: place < 0 ? "former" : String(place % colours) };
}
