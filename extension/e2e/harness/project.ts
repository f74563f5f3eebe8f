import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Kind, Post, RunView } from "../../../shared/protocol/protocol";
import { binary, given, scratch } from "./places";

/** A git repository, with the `autodev` command to set it up and to check on it. */
export class Project {
  readonly dir: string;
  private readonly cues = scratch("cues");
  private env = process.env;

  constructor(name: string, files: Record<string, string>) {
    this.dir = join(scratch("projects"), name);
    for (const [path, text] of Object.entries(files)) this.write(path, text);
    this.sh("git init -q && git add -A && git commit -qm Begin");
  }

  /** Adds a scripted participant, who waits in each turn for the test to say what it does. */
  hire(name: string, ...settings: string[]): Agent {
    const command = JSON.stringify([join(import.meta.dirname, "agent.sh"), this.cues]);
    this.write(
      `.autodev/participants/${name}.md`,
      ["---", "provider: command", `command: ${command}`, ...settings, "---", "You help.\n"].join("\n"),
    );
    return new Agent(join(this.cues, name));
  }

  /** Writes config.json, and has the real sandbox confine what `autodev` starts. Scripted agents can still reach their cues. */
  confine(config: object): void {
    this.env = { ...process.env, AUTODEV_SANDBOX: undefined };
    const sandbox = { read: [import.meta.dirname], write: [this.cues] };
    this.write(".autodev/config.json", JSON.stringify({ ...config, sandbox }));
  }

  /** Declares an account for scripted agents, with this much left of a window that resets in three hours. */
  declare(account: string, percentLeft: number): void {
    const resets = new Date(Date.now() + 3 * 3600_000).toISOString();
    const windows = [{ id: "5h", used_pct: 100 - percentLeft, resets_at: resets }];
    const usage = JSON.stringify({ schema: "usage-v1", rows: [{ status: "ok", windows }] });
    this.autodev("accounts", "add", account, "--provider", "command", "--probe", `echo '${usage}'`);
  }

  /** Whoever leads. */
  lead(): Agent {
    return new Agent(join(this.cues, "lead"));
  }

  /** It plays only if `examiner` in config.json names a scripted participant. */
  examiner(): Agent {
    return new Agent(join(this.cues, "examiner"));
  }

  lane(task: string): Agent {
    return new Agent(join(this.cues, `lane-${task}`));
  }

  /** The audit, and a lane's review. */
  auditor(): Agent {
    return new Agent(join(this.cues, "audit"));
  }

  write(path: string, text: string): void {
    mkdirSync(dirname(join(this.dir, path)), { recursive: true });
    writeFileSync(join(this.dir, path), text);
  }

  read(path: string): string {
    return readFileSync(join(this.dir, path), "utf8");
  }

  sh(command: string): string {
    return execFileSync("sh", ["-c", command], { cwd: this.dir, encoding: "utf8" });
  }

  autodev(...args: string[]): string {
    return execFileSync(binary(), args, { cwd: this.dir, env: this.env, encoding: "utf8", stdio: "pipe" });
  }

  view(): RunView {
    return JSON.parse(this.autodev("status", "--json"));
  }

  thread(): Post[] {
    return (this.autodev("thread", "--json").match(/.+/g) ?? []).map((line) => JSON.parse(line));
  }
}

/** The test's end of agent.sh. Cues are played in order, when the agent has the turn. */
export class Agent {
  private cued = 0;

  constructor(private readonly folder: string) {
    mkdirSync(folder, { recursive: true });
  }

  sh(script: string): this {
    const cue = join(this.folder, String(this.cued++).padStart(4, "0"));
    writeFileSync(cue, script);
    renameSync(cue, `${cue}.sh`);
    return this;
  }

  tool(name: string, args: object): this {
    return this.sh(toolCall(name, args));
  }

  /** Ends the turn. */
  post(kind: Kind, text: string, more: { handoff?: string; action?: string; options?: string[] } = {}): this {
    return this.sh(`exec ${toolCall("post", { kind, text, ...more })}`);
  }

  writePacket(next: string): this {
    return this.sh(
      `exec ${toolCall("write_packet", { step: "Halfway.", done: [], verified: [], not_verified: [], next: [next], decisions: [] })}`,
    );
  }

  verdict(accept: boolean, text: string): this {
    return this.sh(`exec ${toolCall("verdict", { accept, text })}`);
  }
}

function toolCall(name: string, args: object): string {
  return `"$AUTODEV_BIN" tool ${name} - <<'END'\n${JSON.stringify(args)}\nEND\n`;
}

type Step = { shell: string } | { tool: string; args: object };

/** Scripts the model that the real `claude` talks to: the steps of a turn, by speaker. */
export function scriptModel(script: Record<string, Step[]>): void {
  writeFileSync(given("MODEL_SCRIPT"), JSON.stringify(script));
}
