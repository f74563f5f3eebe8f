// Sections as plain text, which is all that the editor's dialogs take.
import type { Section } from "../../../shared/protocol/protocol";
import { exact } from "../../panel/text/safe";
import { brief } from "./plain";

const shownLines = 8;

export function sectionsText(sections: Section[]): string {
  return sections.map(sectionText).join("\n\n");
}

/** Each item stays on its line, so that none can pass for another. A diff is left to Show Files. */
function sectionText({ title, lines = [], changes = [], notes = [], diff, fold }: Section): string {
  if (diff) return `Changed: ${oneLine(title ?? "")}`;
  const texts = lines.map(({ text }) => oneLine(text)).filter(Boolean);
  const items = [
    ...(fold ? folded(texts).map((text) => brief(text, 400)) : texts),
    ...folded(changes.map(({ kind, path }) => `${oneLine(path)} (${kind})`)),
    ...folded(notes.map(({ text }) => oneLine(text))),
  ];
  return (title ? [`${oneLine(title)}:`, ...items.map((item) => `• ${item}`)] : items).join("\n");
}

const oneLine = (text: string) => exact(text).replaceAll("\n", "\\n");

function folded(items: string[]): string[] {
  return items.length > shownLines
    ? [...items.slice(0, shownLines), `and ${items.length - shownLines} more`]
    : items;
}
