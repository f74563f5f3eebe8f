import { expect, test } from "vitest";
import { patchLines } from "./diff";

test("a carriage return is kept unless every line has one", () => {
  const texts = (patch: string) => patchLines(patch).map(({ text }) => text);
  expect(texts("@@\n-a\n+a\r\n")).toEqual(["@@", "a", "a\r"]);
  expect(texts("@@\n-a\r\n+b\r\n")).toEqual(["@@", "a", "b"]);
});
