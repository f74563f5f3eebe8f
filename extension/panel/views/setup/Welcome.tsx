import { useAnswer, useDraft, useSession } from "../hooks";
import { Button } from "../parts/Button";
import { Checkbox } from "../parts/Checkbox";
import { Icon } from "../parts/Icon";
import { Problem } from "../parts/Problem";
import { TextBox } from "../parts/TextBox";
import { Agents } from "./Agents";

interface Props {
  draft: string | undefined;
  swarm: boolean;
  onSwarm: (swarm: boolean) => void;
  onGoal: (goal: string) => void;
}

export function Welcome({ draft, swarm, onSwarm, onGoal }: Props) {
  const session = useSession();
  const diagnosis = useAnswer(() => session.call("autodev/doctor", {}));
  const written = useAnswer(() => session.call("autodev/goal", {}), [draft]);
  const [goal, setGoal] = useDraft("goal", written.value?.text.trim());
  const hasNoAgent = diagnosis.value?.agents.every((agent) => !agent.installed);
  const isBlank = goal.trim() === "";
  const proceed = () => isBlank || onGoal(goal.trim());
  return (
    <div class="page stack">
      <div class="welcome-top stack">
        <Icon name="comment-discussion" />
        <h1>{hasNoAgent ? "Install an agent to begin" : "What should the team do?"}</h1>
        <p class="faint">Give a goal and walk away. Coding agents take turns on it in this repository.</p>
      </div>
      {!hasNoAgent && (
        <div class="goal stack">
          <TextBox
            label="Goal"
            placeholder="Fix the failing tests"
            value={goal}
            onChange={setGoal}
            onSubmit={proceed}
          />
          <Checkbox
            label="Add a lead, who splits it into tasks that run in parallel"
            checked={swarm}
            onChange={onSwarm}
          />
          <div class="actions">
            <Button kind="primary" unavailable={isBlank} onClick={proceed}>
              Continue
            </Button>
          </div>
        </div>
      )}
      <Agents diagnosis={diagnosis} />
      <Problem text={diagnosis.value?.problems.join("\n")} />
      {session.host.actions.includes("runDemo") && (
        <div class="stack">
          <div class="actions demo">
            <Button
              kind={hasNoAgent ? "primary" : "secondary"}
              onClick={() => session.host.act({ kind: "runDemo" })}
            >
              Run the demo
            </Button>
          </div>
          <p class="faint small">
            The demo's agents are scripted. It costs nothing, and works in a scratch folder.
          </p>
        </div>
      )}
    </div>
  );
}
