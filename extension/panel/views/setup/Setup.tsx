import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAnswer, useDraft, useSession } from "../hooks";
import { Review } from "./Review";
import { Welcome } from "./Welcome";

/** From a goal to a started run. `draft` changes whenever .autodev/ does. */
export function Setup({ draft }: { draft: string | undefined }) {
  const [isReviewing, setReviewing] = useState(false);
  const [goal, setGoal] = useGoal(draft, isReviewing);
  if (isReviewing) return <Review draft={draft} goal={goal.trim()} onBack={() => setReviewing(false)} />;
  return <Welcome draft={draft} goal={goal} onGoal={setGoal} onContinue={() => setReviewing(true)} />;
}

/** What was typed, until goal.md is edited. Only text that is still being typed outlasts that. */
function useGoal(draft: string | undefined, isReviewing: boolean) {
  const session = useSession();
  const written = useAnswer(() => session.call("autodev/goal", {}), [draft]).value?.text.trim();
  const [goal, setGoal] = useDraft("goal", written);
  const last = useRef(written);
  useLayoutEffect(() => {
    const before = last.current;
    last.current = written ?? before;
    if (before === undefined || !written || (!isReviewing && goal.trim() !== before)) return;
    setGoal(written);
    session.drafts.set("goal", ""); // The next load of the page reads the file.
  }, [written]);
  return [goal, setGoal] as const;
}
