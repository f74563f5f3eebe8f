import { useState } from "preact/hooks";
import { line, safe } from "../text/safe";
import { useAnswer, useSession } from "./hooks";
import { Problem } from "./parts/Status";

/** The start of the goal, which opens into all of it. */
export function Goal({ start }: { start: string }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="whole-goal" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary class="one-line">{isOpen ? "Goal" : line(start)}</summary>
      {isOpen && <WholeGoal />}
    </details>
  );
}

function WholeGoal() {
  const session = useSession();
  // A confirmation takes its card away, and may change the goal past its start.
  const { goal, cards } = session.view.value ?? {};
  const { value, problem } = useAnswer(() => session.call("autodev/goal", {}), [goal, cards?.length]);
  return problem ? <Problem text={problem} /> : <p class="prose">{safe(value?.confirmed ?? goal ?? "")}</p>;
}
