import { line } from "../../text/safe";
import { useSession, useStore } from "../hooks";
import { Icon } from "./Icon";

const others = new Map([
  ["user", { label: "You", icon: "account", colour: "foreground" }],
  ["system", { label: "AutoDev", icon: "gear", colour: "foreground" }],
  ["audit", { label: "Audit", icon: "law", colour: "symbolIcon-classForeground" }],
]);

/** The theme's colours, which members of the team get in order, so that no two of the first six look alike. */
const colours = [
  "charts-blue",
  "charts-purple",
  "terminal-ansiCyan",
  "terminal-ansiMagenta",
  "charts-green",
  "charts-red",
];

/** The style that gives an author's colour to the style sheets. */
export function colourOf(name: string, team: readonly string[]) {
  const colour = others.get(name)?.colour ?? colours[team.indexOf(name) % colours.length] ?? "foreground";
  return { "--colour": `var(--vscode-${colour})` };
}

export function Avatar({ name }: { name: string }) {
  const icon = others.get(name)?.icon;
  const style = colourOf(name, useStore(useSession().team));
  return (
    <span class="avatar" style={style} data-initial={icon ? undefined : [...name][0]} aria-hidden="true">
      {icon && <Icon icon={icon} />}
    </span>
  );
}

export function Name({ name }: { name: string }) {
  return (
    <span class="name" style={colourOf(name, useStore(useSession().team))}>
      {line(others.get(name)?.label ?? name)}
    </span>
  );
}
