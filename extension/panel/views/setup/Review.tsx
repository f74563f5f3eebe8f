import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAnswer, useSession, useTask } from "../hooks";
import { Button } from "../parts/Button";
import { Checkbox } from "../parts/Checkbox";
import { Pending } from "../parts/Pending";
import { Problem } from "../parts/Problem";
import { ProposalView } from "./ProposalView";

/** Shows what a start would mean, and starts. */
export function Review({ goal, swarm, onBack }: { goal: string; swarm: boolean; onBack: () => void }) {
  const session = useSession();
  const task = useTask();
  const heading = useRef<HTMLHeadingElement>(null);
  const [worktree, setWorktree] = useState(false);
  const { value, problem, again } = useAnswer(
    async () => ({ worktree, opening: await session.call("autodev/prepare", { goal, worktree, swarm }) }),
    [worktree],
  );
  useLayoutEffect(() => heading.current?.focus(), []);
  const digest = value?.worktree === worktree ? value.opening.digest : undefined;
  const start = async (digest: string) => {
    try {
      await session.call("autodev/run", { goal, worktree, swarm, digest });
      session.drafts.set("goal", "");
    } catch (error) {
      again();
      throw error;
    }
  };
  return (
    <div class="page stack">
      <h1 ref={heading} tabIndex={-1}>
        Before it starts
      </h1>
      {!value && !problem && <Pending text="Proposing a team…" />}
      {value?.opening.proposal && <ProposalView proposal={value.opening.proposal} />}
      <Checkbox
        label="Use a separate worktree, so that I can keep working"
        checked={worktree}
        onChange={setWorktree}
      />
      <Problem text={problem ?? task.problem} />
      <div class="actions">
        <Button onClick={onBack}>Back</Button>
        <Button
          kind="primary"
          icon={task.busy ? "loading" : undefined}
          unavailable={!digest || task.busy}
          onClick={() => digest && task.run(() => start(digest))}
        >
          Confirm and start
        </Button>
      </div>
    </div>
  );
}
