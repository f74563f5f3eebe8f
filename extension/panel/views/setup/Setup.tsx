import { useState } from "preact/hooks";
import { Review } from "./Review";
import { Welcome } from "./Welcome";

/** From a goal to a started run. */
export function Setup() {
  const [goal, setGoal] = useState<string>();
  const [swarm, setSwarm] = useState(false);
  return goal === undefined ? (
    <Welcome swarm={swarm} onSwarm={setSwarm} onGoal={setGoal} />
  ) : (
    <Review goal={goal} swarm={swarm} onBack={() => setGoal(undefined)} />
  );
}
