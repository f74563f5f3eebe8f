import { expect, test } from "vitest";
import type { Card, Gauge } from "../../../shared/protocol/protocol";
import type { Run } from "../../panel/state/run";
import { capacitySummary } from "./capacity";
import { needLine, showsWholeAction } from "./needs";
import { brief, withoutIcons, withoutLinks } from "./plain";
import { sectionsText } from "./screen";
import { selectionMessage } from "./selection";

const gate = (action: string) => ({ kind: "gate", summary: `builder asks to run: ${action}` }) as Card;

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
  const file = { path: "a.md", language: "markdown" };
  expect(selectionMessage("Why?", file, [{ firstLine: 2, lastLine: 4, text: "```\r\nx\r\n```\r\n" }])).toBe(
    "Why?\n\n`a.md:2-4`\n\n````markdown\n```\nx\n```\n````",
  );
  expect(selectionMessage("", file, [{ firstLine: 2, lastLine: 2, text: "x" }])).toBe(
    "`a.md:2`\n\n```markdown\nx\n```",
  );
});

test("a preview keeps each file on one line, and counts those that it leaves out", () => {
  const changes = ["a\nb", ..."cdefghijk"].map((path) => ({ path, kind: "modified" as const }));
  const text = sectionsText([{ title: "Changes", changes }]);
  expect(text).toContain("• a\\nb (modified)\n");
  expect(text).toContain("• and 2 more");
});

test("the capacity tooltip dates each reading, and a probe's words make no link or row", () => {
  const now = Date.parse("2026-01-05T12:00:00Z");
  const capacity: Gauge = {
    tone: "urgent",
    facts: "in use · claude",
    left: [20],
    notes: [],
    account: "work1",
    provider: "claude",
    level: "low",
    headroom: 20,
    line: "capacity=low 20% @work1",
    readAt: "2026-01-05T11:56:30Z",
    windows: [{ id: "[a](command:x)|\n", usedPercent: 79.5, resetsAt: "2026-01-08T16:00:00Z" }],
  };
  const unread: Gauge = { ...capacity, account: "b", level: "unknown", notes: [{ text: "no reading yet" }] };
  const gauges = [capacity, { ...unread, readAt: undefined, windows: undefined }];
  const { alarm, markdown } = capacitySummary({ capacity, gauges } as unknown as Run, now);
  expect(alarm).toBe("warning");
  expect(markdown).toContain(String.raw`|\[a\]\(command\:x\)\|&nbsp;|██░░░░░░░░|&nbsp;20% left|`);
  expect(markdown?.replaceAll("\\", "")).toMatch(
    /^\*\*@work1\*\* · low · in use · claude · read 3m ago[^]*\(in 3d4h\)[^]*@b[^]*no reading yet$/,
  );
});
