import { expect, test } from "vitest";
import { folderOf, shortened } from "./paths";

const worktree = { path: "/runs/a", branch: "a" };

test.for([
  ["a.go", undefined, "/app"],
  ["a.go", worktree, "/runs/a"],
  ["a.go", { ...worktree, prefix: "web" }, "/runs/a/web"],
  ["a.go", { ...worktree, missing: true }, "/app"],
  ["a.go", { ...worktree, elsewhere: true }, undefined],
  ["/runs/setup.log", { ...worktree, elsewhere: true }, "/app"],
  [".autodev/config.json", worktree, "/app"],
] as const)("%s opens the copy that counts, with the worktree %j", ([path, worktree, folder]) => {
  expect(folderOf(path, { root: "/app", worktree })).toBe(folder);
});

test("only a long absolute path is shortened", () => {
  const deep = "home/me/.autodev/humanize-4d1e79efeef1/checks/2-1.log";
  expect([`/${deep}`, deep, "/etc/ssh/a.conf"].map(shortened)).toEqual([
    "…/checks/2-1.log",
    deep,
    "/etc/ssh/a.conf",
  ]);
});
