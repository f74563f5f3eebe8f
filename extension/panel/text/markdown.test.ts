import { expect, test } from "vitest";
import { parseMarkdown, parseProse, type Piece } from "./markdown";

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
  ["At https://example.com/a.js now", ["https://example.com/a.js"]],
  ["`fmt.Println` and/or 1.2/3.4, e.g. this", []],
  ["[a](command:x) [b](file:///b.txt) [c](//host/c.txt) <vscode://d>", []],
] as const)("only files and web pages are links in %j", ([text, expected]) => {
  expect(links(parseMarkdown(text))).toEqual(expected);
});

test("an error's file is a link, and a command's is not", () => {
  const error = ".autodev/config.json:3: unknown key; run `cat a.md`";
  expect(links(parseProse(error))).toEqual([{ path: ".autodev/config.json", line: 3 }]);
});
