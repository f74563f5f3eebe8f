import { useState } from "preact/hooks";
import { useTick } from "../hooks";
import { Review } from "./Review";
import { Welcome } from "./Welcome";

/** From a goal to a started run. `draft` changes whenever .autodev/ does. */
export function Setup({ draft }: { draft: string | undefined }) {
  const [goal, setGoal] = useState<string>();
  const [swarm, setSwarm] = useTick("swarm");
  return goal === undefined ? (
    <Welcome draft={draft} swarm={swarm} onSwarm={setSwarm} onGoal={setGoal} />
  ) : (
    <Review draft={draft} goal={goal} swarm={swarm} onBack={() => setGoal(undefined)} />
  );
}
