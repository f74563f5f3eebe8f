import { useEffect } from "preact/hooks";
import { named } from "../../state/run";
import { showPhone } from "../dialogs/PreviewDialog";
import { useAnswer, useSession, useStore, useTick } from "../hooks";
import { Button, LinkButton } from "../parts/Button";
import { Checkbox } from "../parts/Checkbox";
import { Icon } from "../parts/Icon";
import { Problem } from "../parts/Status";
import { TextBox } from "../parts/TextBox";
import { ListLink } from "../runs/WayToList";
import { Agents } from "./Agents";

interface Props {
  draft: string | undefined;
  goal: string;
  onGoal: (goal: string) => void;
  onContinue: () => void;
}

export function Welcome({ draft, goal, onGoal, onContinue }: Props) {
  const session = useSession();
  const [swarm, setSwarm] = useTick("swarm");
  const diagnosis = useAnswer(() => session.call("autodev/doctor", {}), [draft]);
  const hasFaults = diagnosis.value?.ok === false;
  // A login or an install is mended in another window, which nothing tells of.
  useEffect(() => {
    const lookAgain = () => hasFaults && diagnosis.again();
    addEventListener("focus", lookAgain);
    return () => removeEventListener("focus", lookAgain);
  }, [hasFaults]);
  const hasNoAgent = diagnosis.value?.agents.every((agent) => !agent.installed);
  const isBlank = goal.trim() === "";
  const proceed = () => isBlank || onContinue();
  const phone = named(useStore(session.view)?.actions ?? [], "phone");
  const runDemo = () => session.host.act({ kind: "runDemo" });
  return (
    <div class="page stack">
      <div class="welcome-top stack">
        <Icon icon="comment-discussion" />
        <h1>{hasNoAgent ? "Install an agent to begin" : "What should the team do?"}</h1>
        <p class="faint">Give a goal and walk away. Coding agents take turns on it in this repository.</p>
      </div>
      {!hasNoAgent && (
        <div class="goal stack">
          <TextBox
            label="Goal"
            placeholder="Fix the failing tests"
            value={goal}
            onChange={onGoal}
            onSubmit={proceed}
          />
          <Checkbox
            label="Add a lead, who splits it into tasks that run in parallel"
            checked={swarm}
            onChange={setSwarm}
          />
          <Button kind="primary" unavailable={isBlank} onClick={proceed}>
            Continue
          </Button>
          <ListLink />
          {phone?.place && (
            <LinkButton class="small" text={phone.label} onClick={() => showPhone(session.runs)} />
          )}
        </div>
      )}
      <Agents diagnosis={diagnosis} />
      <Problem text={diagnosis.value?.problems.join("\n")} />
      <div class="stack">
        <Button kind={hasNoAgent ? "primary" : "secondary"} onClick={runDemo}>
          Run the demo
        </Button>
        <p class="faint small">
          The demo's agents are scripted. It costs nothing, and works in a scratch folder.
        </p>
      </div>
    </div>
  );
}
