import { expect, test } from "vitest";
import { parseMarkdown, parseProse, parseTyped, type Piece } from "./markdown";

function links(pieces: Piece[]): unknown[] {
  return pieces.flatMap((piece) => {
    if (typeof piece === "string" || piece.kind === "block") return [];
    return piece.kind === "element"
      ? links(piece.children)
      : [piece.kind === "web" ? piece.url : piece.place];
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
  expect(links(parseMarkdown(text))).toEqual(expected);
});

test("a selection that the user sent has a link and a block", () => {
  const pieces = parseTyped("Why?\n\n`src/a.py:3`\n\n```python\nx = 1\n```");
  expect(links(pieces)).toEqual([{ path: "src/a.py", line: 3 }]);
  expect(pieces.at(-1)).toEqual({ kind: "block", text: "x = 1" });
});

test("an error's file is a link, and a command's is not", () => {
  const error = ".autodev/config.json:3: unknown key; run `cat a.md`";
  expect(links(parseProse(error))).toEqual([{ path: ".autodev/config.json", line: 3 }]);
});
