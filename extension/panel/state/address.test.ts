import { expect, test } from "vitest";
import { completions, parseMessage } from "./address";

test.for([
  ["@zoë: two\nlines ", { to: "zoë", text: "two\nlines" }],
  ["@builder", { to: "builder", text: "" }],
  ["ask @builder", { text: "ask @builder" }],
  ["@types/node is old", { text: "@types/node is old" }],
] as const)("only a leading name addresses %j", ([draft, message]) => {
  expect(parseMessage(draft)).toEqual(message);
});

test("names are offered in any letter case until one is finished", () => {
  expect(completions("@B", ["builder", "reviewer"])).toEqual(["builder"]);
  expect(completions("@builder ", ["builder"])).toEqual([]);
});
