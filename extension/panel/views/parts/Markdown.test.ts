import { toChildArray, type ComponentChildren, type VNode } from "preact";
import { expect, test } from "vitest";
import { Block } from "./Block";
import { drawMarkdown, drawTyped, Prose } from "./Markdown";

type Node = VNode<{ url?: string; place?: object; start?: number }>;

function links(drawn: ComponentChildren): unknown[] {
  return toChildArray(drawn).flatMap((child) => {
    if (typeof child !== "object") return [];
    const { url, place, children } = (child as Node).props;
    return url ?? place ?? links(children);
  });
}

test.for([
  ["See src/a.go:12, and (main.py).", [{ path: "src/a.go", line: 12 }, { path: "main.py" }]],
  ["`docs/é.md` or [this](b.ts#L3)", [{ path: "docs/é.md" }, { path: "b.ts", line: 3 }]],
  ["Mend pkg/__init__.py or __main__.py", [{ path: "pkg/__init__.py" }, { path: "__main__.py" }]],
  ["At https://example.com/a.js now", ["https://example.com/a.js"]],
  ["`fmt.Println` and/or 1.2/3.4, e.g. this", []],
  ["[a](command:x) [b](file:///b.txt) [c](//host/c.txt) <vscode://d>", []],
] as const)("only files and web pages are links in %j", ([text, expected]) => {
  expect(links(drawMarkdown(text))).toEqual(expected);
});

test("a selection that the user sent has a link and a block", () => {
  const pieces = drawTyped("Why?\n\n`src/a.py:3`\n\n```python\nx = 1\n```");
  expect(links(pieces)).toEqual([{ path: "src/a.py", line: 3 }]);
  expect(pieces.at(-1)).toMatchObject({ type: Block, props: { text: "x = 1" } });
});

test("an error's file is a link, and a command's is not", () => {
  const error = ".autodev/config.json:3: unknown key; run `cat a.md`";
  expect(links(Prose({ text: error }))).toEqual([{ path: ".autodev/config.json", line: 3 }]);
});

test("emphasis that is nested without end is drawn, with its text", () => {
  const stars = "*".repeat(40_000);
  expect(links(drawMarkdown(`${stars}see a.go${stars}`))).toEqual([{ path: "a.go" }]);
});

test("a list starts at its first number", () => {
  const starts = ["1. a", "3. a"].map((text) => (drawMarkdown(text)[0] as Node).props.start);
  expect(starts).toEqual([undefined, 3]);
});
