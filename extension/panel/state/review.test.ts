import { expect, test } from "vitest";
import type { FileDiff } from "../../../shared/protocol/protocol";
import { lineRows, rowsOf, unfoldedAtFirst } from "./review";

const file = (path: string, added = 1): FileDiff => ({ path, kind: "modified", added });
const patch = "@@ -7,2 +9,2 @@\n a\n-b\n\\ No newline at end of file\n+c\n@@ -20 +22 @@\n-d\n+e\n";

test("a deleted line has its old number, and any other its new one", () => {
  const spots = lineRows(file("a"), patch).flatMap((row) => (row.kind === "line" && row.spot) || []);
  expect(spots.map(({ code, line }) => code + line).join()).toBe("a9,b8,c10,d20,e22");
});

test("a comment whose line or file has gone still has a row", () => {
  const spots = [
    { path: "a", line: 10, code: "c" },
    { path: "a", line: 22, code: "since rewritten" },
    { path: "gone", line: 1, code: "x" },
  ];
  const rows = rowsOf([file("a")], (file) => lineRows(file, patch), spots);
  expect(rows.map((row) => (row.kind === "comment" ? row.spot.line : row.kind[0])).join("")).toBe(
    "o1f22lllll10lll",
  );
});

test("large files begin folded, and so do those past the total", () => {
  const many = Array.from({ length: 30 }, (_, i) => file(`f${i}`, 1000));
  expect([...unfoldedAtFirst([file("big", 1001), ...many])]).toEqual(many.slice(0, 20).map((f) => f.path));
});
