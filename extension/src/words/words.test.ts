import { expect, test } from "vitest";
import type { Need } from "../../../shared/protocol/protocol";
import { needLine, showsWholeAction } from "./needs";
import { brief, withoutIcons, withoutLinks } from "./plain";
import { restoreText } from "./previews";
import { selectionMessage } from "./selection";

const gate = (action: string): Need => ({ id: "g1", kind: "gate", from: "builder", text: "Ready.", action });

test("untrusted text makes no link or icon", () => {
  expect(withoutLinks("[Show](command:autodev.stop) [a](https://example.invalid)")).not.toMatch(/\]\(/);
  expect(withoutIcons("echo $(check)")).not.toContain("$(");
});

test("a brief text is one line, and is never cut inside a character", () => {
  expect(brief("one\r\n  two")).toBe("one two");
  expect(brief("😀😀😀😀", 3)).toBe("😀😀…");
  expect(brief(`a${" ".repeat(5000)}b`)).toBe("a b");
});

test("only an action that is shown exactly can be approved from a notification", () => {
  expect(showsWholeAction(gate("git push origin main"))).toBe(true);
  for (const action of ["true\nrm -r data", `echo ${"x".repeat(300)}`, "git push \u202eniam", "rm 'a  b'"]) {
    expect(showsWholeAction(gate(action)), action).toBe(false);
  }
  expect(needLine(gate("git push \u202eniam"))).toBe("builder asks to run: git push \\u{202e}niam");
});

test("a selection names its lines, and cannot close its own fence", () => {
  const excerpt = {
    path: "a.md",
    firstLine: 2,
    lastLine: 4,
    language: "markdown",
    text: "```\r\nx\r\n```\r\n",
  };
  expect(selectionMessage("Why?", excerpt)).toBe("Why?\n\n`a.md:2-4`\n\n````markdown\n```\nx\n```\n````");
  expect(selectionMessage("", { ...excerpt, lastLine: 2, text: "x" })).toBe(
    "`a.md:2`\n\n```markdown\nx\n```",
  );
});

test("a preview keeps each file on one line, and counts those that it leaves out", () => {
  const changes = ["a\nb", ..."cdefghijk"].map((path) => ({ path, kind: "modified" as const }));
  const text = restoreText({ seq: 1, digest: "", changes, spared: [] });
  expect(text).toContain("• a\\nb (modified)\n");
  expect(text).toContain("• and 2 more");
});
