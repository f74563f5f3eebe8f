import { useState } from "preact/hooks";
import { Review } from "./Review";
import { Welcome } from "./Welcome";

/** From a goal to a started run. */
export function Setup() {
  const [goal, setGoal] = useState<string>();
  return goal === undefined ? (
    <Welcome onGoal={setGoal} />
  ) : (
    <Review goal={goal} onBack={() => setGoal(undefined)} />
  );
}
