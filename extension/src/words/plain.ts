// VS Code reads markup in most of the strings that it is handed. These keep untrusted text as text.
import { line } from "../../panel/text/safe";

/** For notifications and input prompts, which turn `[label](command:…)` into a link. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** For quick picks and the status bar, which turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

/** For Markdown, in which any punctuation may be escaped. */
export function withoutMarkdown(text: string): string {
  return text.replace(/[!-/:-@[-`{-~]/g, "\\$&");
}

/** The start of a text, on one line. */
export function brief(text: string, length = 160): string {
  const characters = [...line(text)];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : characters.join("");
}

/** For buttons, as the editor's own are written. */
export function titleCase(label: string): string {
  return label.replace(/(?<= )(?!(?:a|and|the|to) )[a-z]/g, (initial) => initial.toUpperCase());
}
