import { beforeAll, expect, test } from "vitest";
import type { Editor } from "./harness/editor";
import { Project } from "./harness/project";
import { press, type Window } from "./harness/window";

export function capacity(editor: Editor): void {
  const project = editor.share(
    new Project("meter", {
      ".autodev/goal.md": "Read the meter.\n",
      ".autodev/config.json": JSON.stringify({ pool: ["work2"], waitBaseSec: 600 }),
    }),
  );
  const reader = project.hire("reader", "account: work1");
  let window: Window;

  /** The status bar's colour for the item, once it has this line. */
  async function colourOf(line: string): Promise<string | undefined> {
    await window.capacity.filter({ hasText: line }).waitFor();
    return /(warning|error)-kind/.exec((await window.capacity.getAttribute("class")) ?? "")?.[1];
  }

  beforeAll(async () => {
    project.declare("work1", 64);
    project.declare("work2", 90);
    window = await editor.follow(project);
  });

  test("the confirmation says which accounts pay", async () => {
    await window.command("AutoDev: Start");
    expect(await window.dialog.innerText()).toMatch(
      /Paid for by[^]*@work1.*for reader[^]*@work2.*in the pool/,
    );
    await press(window.dialog, "Start");
    await window.statusBecomes("Planning · reader");
  });

  test("the status bar shows each level in its colour, and each account in its tooltip", async () => {
    expect(await colourOf("capacity=ok 64% @work1")).toBeUndefined();
    project.autodev("capacity", "--cap", "@work1=20");
    expect(await colourOf("capacity=low 20% @work1")).toBe("warning");
    project.autodev("capacity", "--cap", "@work1=8");
    expect(await colourOf("capacity=critical 8% @work1")).toBe("error");

    const tooltip = await window.tooltip(window.capacity);
    expect(await tooltip.innerText()).toMatch(
      /@work1 · critical · in use.*read (just now|\d+m ago)[^]*5h.*64% left.*resets .*\(in 2h\d+m\)[^]*Capped at 8%[^]*@work2[^]*90% left/,
    );
    await window.page.keyboard.press("Escape");
  });

  test("a handoff is a card in the thread, which opens its packet", async () => {
    reader.sh("echo 41 > reading.txt").post("work_done", "Read it once.");
    reader.writePacket("Read it again.");
    await window.showView();
    const card = window.panel.getByRole("group", { name: "Handoff" });
    expect(await card.innerText()).toMatch(/Packet accepted[^]*@work1 critical 8%[^]*@work2 ok 90%/);
    expect(await colourOf("capacity=ok 90% @work2")).toBeUndefined();
    await press(card, "Open packet");
    await window.page.locator(".monaco-editor").getByText("capacity_critical").waitFor();
  });

  test("a run that is rate limited counts down to the reset", async () => {
    reader.sh("exit 75");
    await window.status.filter({ hasText: /Rate limited · \d/ }).waitFor();
    expect(await window.panel.getByRole("timer").innerText()).toMatch(/^Goes on in \d.*, at .*\d\d:\d\d\.$/);
    expect(await window.violations()).toEqual([]);
    await press(window.panel, "Stop");
    await window.statusBecomes("Stopped");
  });
}
