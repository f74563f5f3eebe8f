// The palette's commands, with a scripted editor and sidecar.
import { beforeEach, expect, test, vi } from "vitest";
import { Attention } from "../attention";
import { Diffs } from "../diffs";
import type { Project } from "../projects";
import type { Host } from "./host";
import { sendMessage, sendSelection } from "./messages";
import { answer } from "./needs";
import { startWithGoal } from "./start";

const { window, commands } = vi.hoisted(() => ({
  window: {
    activeTextEditor: undefined as unknown,
    showInputBox: vi.fn(),
    showQuickPick: vi.fn(),
    showWarningMessage: vi.fn(),
    showInformationMessage: vi.fn(),
    setStatusBarMessage: vi.fn(),
    createTreeView: () => ({}),
  },
  commands: { executeCommand: vi.fn() },
}));
vi.mock("vscode", () => ({
  window,
  commands,
  Uri: { from: (parts: object) => parts },
  EventEmitter: class {},
  workspace: {
    registerFileSystemProvider: vi.fn(),
    registerTextDocumentContentProvider: vi.fn(),
    onDidCloseTextDocument: vi.fn(),
  },
}));
vi.mock("../sidecar", () => ({}));

const request = vi.fn();
beforeEach(() => {
  vi.resetAllMocks();
  request.mockResolvedValue({});
});

function hostOf(root: string, view: object = {}, demo?: object) {
  const project = { root, view: { root, run: "r1", dir: "/runs/r", ...view } } as Project;
  const projects = {
    all: [project],
    current: demo ?? project,
    holding: ({ path }: { path: string }) => (path.startsWith(`${root}/`) ? project : undefined),
    turn: vi.fn(),
    endDemo: () => (projects.current = project),
  };
  return { host: { projects, sidecar: { request, cancellable: request } } as unknown as Host, project };
}

const offered = () => (window.showInputBox.mock.lastCall as [{ value?: string }])[0].value;

test("a refused message is offered again, and a stored one is not, though its start failed", async () => {
  const { host } = hostOf("/messages");
  window.showInputBox.mockResolvedValue("Hello.");
  request.mockRejectedValueOnce(new Error("refused"));
  await expect(sendMessage(host)).rejects.toThrow("refused");
  request.mockRejectedValueOnce(Object.assign(new Error("did not start"), { data: { receipt: {} } }));
  await expect(sendMessage(host)).rejects.toThrow("did not start");
  expect(offered()).toBe("Hello.");
  await sendMessage(host);
  expect(offered()).toBeUndefined();
});

test("a message that waits for a turn to end is offered to be sent now", async () => {
  const { host } = hostOf("/waits");
  window.showInputBox.mockResolvedValue("Hello.");
  await sendMessage(host);
  expect(window.showInformationMessage).not.toHaveBeenCalled();

  request.mockResolvedValue({ waits: "It waits for the checks.", request: { id: "m1" } });
  window.showInformationMessage.mockResolvedValue("Send Now");
  await sendMessage(host);
  await expect
    .poll(() => request.mock.lastCall)
    .toEqual(["autodev/sendNow", { root: "/waits", run: "r1", id: "m1" }]);
});

test("a goal is kept until it starts a run, which may be a swarm in a worktree", async () => {
  const { host, project } = hostOf("/goals", { alive: true, begun: true });
  window.showInputBox.mockResolvedValue("Port it.");
  await expect(startWithGoal(host)).rejects.toThrow("your text is kept");

  project.view!.alive = false;
  const accept = { label: "Start", method: "autodev/run", params: {} };
  request.mockResolvedValue({ kind: "confirm", screen: { question: "Start?", sections: [], accept } });
  window.showQuickPick.mockImplementation((items: unknown) => items);
  await startWithGoal(host); // The dialog is dismissed.
  const wanted = { root: "/goals", run: "r1", goal: "Port it.", worktree: true, swarm: true };
  expect(request.mock.calls).toEqual([["autodev/prepare", wanted]]);

  window.showWarningMessage.mockResolvedValue("Start");
  await startWithGoal(host);
  expect(offered()).toBe("Port it.");
  await startWithGoal(host);
  expect(offered()).toBeUndefined();
});

test("a goal that is typed during the demo is for the user's own project", async () => {
  const { host } = hostOf("/own", {}, { root: "/tmp/demo", isDemo: true });
  window.showInputBox.mockResolvedValue("Port it.");
  window.showQuickPick.mockResolvedValue([]);
  request.mockRejectedValue(new Error("enough"));
  await expect(startWithGoal(host)).rejects.toThrow("enough");
  expect(request.mock.lastCall).toMatchObject(["autodev/prepare", { root: "/own", swarm: false }]);
});

const side = JSON.stringify({ root: "/shop", when: "before post 3 of lane api" });

test.for([
  ["autodev-checkpoint", "/src/cart.py", {}, "`src/cart.py:N`, as it was before post 3 of lane api"],
  ["git", "/shop/src/cart.py", {}, "`src/cart.py:N`, in another version than the one on disk"],
  ["file", "/shop/src/cart.py", { worktree: {} }, "`src/cart.py:N`, in my own checkout"],
  ["file", "/shop/src/cart.py", {}, "`src/cart.py:N`"],
] as const)(
  "every selection in %s:%s of a run with %j says which copy it is of",
  async ([scheme, path, view, want]) => {
    const at = (line: number, isEmpty = false) => ({ isEmpty, start: { line }, end: { line, character: 1 } });
    const uri = { scheme, path, query: side, with: () => ({ path }) };
    window.activeTextEditor = {
      document: { uri, fileName: path, languageId: "python", getText: () => "x" },
      selections: [at(4, true), at(8), at(1)],
    };
    window.showInputBox.mockResolvedValue("");
    await sendSelection(hostOf("/shop", view).host);
    const text = ["2", "9"]
      .map((line) => `${want.replace("N", line)}\n\n\`\`\`python\nx\n\`\`\``)
      .join("\n\n");
    expect(request.mock.lastCall).toMatchObject(["autodev/send", { root: "/shop", text }]);
  },
);

test("Approve on a notification that has just taken another's place asks again", async () => {
  const gate = (id: string) => ({
    project: {},
    target: {},
    card: { id, kind: "gate", summary: "builder asks to run: ls", actions: [{ name: "approve" }] },
  });
  window.showWarningMessage.mockImplementation((_: string, approve: unknown) => approve);
  const projects = { all: [], needs: [gate("e1"), gate("e2")], onDidChange: vi.fn() };
  new Attention(projects as never, {} as never);
  (projects.onDidChange.mock.lastCall as [() => void])[0]();
  await expect
    .poll(() => commands.executeCommand.mock.calls.map(([command]) => command as string))
    .toEqual(["autodev.approveShown", "autodev.approve"]);
});

function question(id: string, ...options: string[]) {
  const choices = options.map((text) => ({
    label: text,
    method: "autodev/answer",
    params: { id, digest: `of ${id}`, text },
  }));
  const card = {
    id,
    kind: "question",
    summary: "planner asks: Which?",
    choices,
    actions: [{ name: "answer" }],
  };
  return { project: {}, target: { root: "/asks", run: "r1" }, card };
}

test("a notification has a question's options if they fit, and a hasty press asks again", async () => {
  window.showWarningMessage.mockImplementation((_: string, first: unknown) => first);
  const needs = [question("e1", "Tabs", "Spaces"), question("e2", "Yes"), question("e3", "x".repeat(60))];
  const projects = { all: [], needs, onDidChange: vi.fn() };
  new Attention(projects as never, {} as never);
  (projects.onDidChange.mock.lastCall as [() => void])[0]();
  await expect
    .poll(() => commands.executeCommand.mock.calls)
    .toMatchObject([
      ["autodev.choose", { option: { label: "Tabs" } }],
      ["autodev.answer", {}],
      ["autodev.answer", {}],
    ]);
});

test("Answer offers a question's options, and then a box for another answer", async () => {
  const { host } = hostOf("/asks");
  const item = question("q1", "Tabs", "$(bug) Spaces") as never;
  request.mockResolvedValue({});
  window.showQuickPick.mockImplementationOnce((items: unknown[]) => items[1]);
  await answer(host, item);
  expect(request.mock.lastCall).toMatchObject([
    "autodev/answer",
    { run: "r1", id: "q1", digest: "of q1", text: "$(bug) Spaces" },
  ]);
  expect(window.showInputBox).not.toHaveBeenCalled();
  window.showQuickPick.mockImplementationOnce((items: unknown[]) => items[2]);
  await answer(host, item);
  expect(window.showInputBox).toHaveBeenCalled();
});

test("a question too long for its prompt is shown whole in the view", async () => {
  const { host, project } = hostOf("/asks");
  host.projects.choose = vi.fn();
  const card = { kind: "question", summary: "planner asks: Should it…", actions: [] };
  await answer(host, { project, target: {}, card } as never);
  expect(commands.executeCommand.mock.lastCall?.[0]).toBe("autodev.thread.focus");
  expect(window.showInputBox.mock.lastCall).toMatchObject([
    { prompt: "planner asks: Should it… The rest is in the AutoDev view." },
  ]);
});

test("a turn's diff tells what the editor's own would hide", async () => {
  request.mockResolvedValue({ files: [{ path: "a.py" }, { path: "dos.txt", note: "Line ends were LF" }] });
  const diffs = new Diffs({ request } as never);
  for (const path of ["a.py", "dos.txt", undefined]) await diffs.showTurn({ seq: 3 }, path);
  expect(request.mock.lastCall, "notes come only with patches").toMatchObject([
    "autodev/diff",
    { patch: true },
  ]);
  expect(window.showInformationMessage.mock.calls).toEqual(Array(2).fill(["dos.txt: Line ends were LF."]));
});
