import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAnswer, useDraft, useSession, useTask, useTick } from "../hooks";
import { Button } from "../parts/Button";
import { Checkbox } from "../parts/Checkbox";
import { Prose } from "../parts/Markdown";
import { Pending, Problem } from "../parts/Status";
import { TextBox } from "../parts/TextBox";
import { Section, Sections } from "../parts/Sections";

/** Shows what a start would mean, and starts. */
export function Review({ draft, goal, onBack }: { draft?: string; goal: string; onBack: () => void }) {
  const session = useSession();
  const task = useTask();
  const heading = useRef<HTMLHeadingElement>(null);
  const [swarm] = useTick("swarm");
  const [worktree, setWorktree] = useTick("worktree");
  const [until, setUntil] = useDraft("until");
  const [noSandbox, setNoSandbox] = useState(false);
  const { value, problem, busy, again } = useAnswer(
    async () => ({ goal, worktree, plan: await session.call("autodev/prepare", { goal, worktree, swarm }) }),
    [goal, worktree, draft],
  );
  useLayoutEffect(() => heading.current?.focus(), []);
  useLayoutEffect(task.forget, [draft]);
  const lacksSandbox = value?.plan.proposal?.confinement?.unanswered;
  const isCurrent = value?.goal === goal && value.worktree === worktree;
  const digest = isCurrent && (noSandbox || !lacksSandbox) ? value.plan.digest : undefined;
  const start = async (digest: string, signal: AbortSignal) => {
    const params = { goal, worktree, swarm, digest, until: until.trim(), ...(lacksSandbox && { noSandbox }) };
    try {
      await session.call("autodev/run", params, signal);
      for (const field of ["goal", "swarm", "worktree", "until"]) session.drafts.set(field, "");
    } catch (error) {
      again();
      throw error;
    }
  };
  const back = () => {
    task.cancel();
    onBack();
  };
  const { leadNote, screen } = value?.plan ?? {};
  return (
    <>
      <div class="page stack">
        <h1 ref={heading} tabIndex={-1}>
          Before it starts
        </h1>
        {/* First, so that they are seen, and stay put when they change the proposal. */}
        <Section title="Options">
          {leadNote && <Prose text={leadNote} />}
          <Checkbox
            label="Use a separate worktree, so that I can keep working"
            checked={worktree}
            onChange={setWorktree}
          />
          <label class="field">
            <span class="small">Pause at</span>
            <TextBox label="Pause at" placeholder="7am, or 2h (optional)" value={until} onChange={setUntil} />
          </label>
        </Section>
        {!value && !problem && <Pending text="Proposing a team…" />}
        <Problem text={problem} />
        {screen && <Sections sections={screen.sections} />}
      </div>
      <div class="page page-foot stack">
        <Problem text={task.problem === problem ? "" : task.problem} />
        {lacksSandbox && (
          <Checkbox
            label="This machine has no sandbox. Run this project's agents without one, now and later"
            checked={noSandbox}
            onChange={setNoSandbox}
          />
        )}
        <div class="actions">
          <Button onClick={back}>Back</Button>
          {problem ? (
            <Button kind="primary" icon={busy ? "loading" : undefined} onClick={again}>
              Try again
            </Button>
          ) : (
            <Button
              kind="primary"
              busy={task.busy}
              unavailable={!digest || task.busy}
              onClick={() => digest && task.run((signal) => start(digest, signal))}
            >
              Confirm and start
            </Button>
          )}
        </div>
      </div>
    </>
  );
}
