import { hasSeveralHosts } from "../../state/swarm";
import { facts } from "../../text/figures";
import { line } from "../../text/safe";
import { useSession, useStore, useTask } from "../hooks";
import { Button } from "../parts/Button";
import { Problem } from "../parts/Problem";
import { Dialog } from "./Dialog";

export function LeadDialog() {
  const session = useSession();
  const task = useTask();
  const value = useStore(session.view)?.swarm;
  const order = (label: string, name: string, ask: () => Promise<unknown>) => (
    <Button
      label={name}
      unavailable={task.busy}
      onClick={() => task.run(() => ask().then(() => session.dialog.set(undefined)))}
    >
      {label}
    </Button>
  );
  return (
    <Dialog title="Change the lead" subject={{ value, again() {} }}>
      {({ lead, succession }) => (
        <>
          <Problem text={task.problem} />
          <p class="faint small">
            {succession.length > 0
              ? `In a handover, ${line(lead)} ends its turn and writes a packet first.`
              : "Nobody else could lead. Add a participant, or an account to the pool."}
          </p>
          {succession.map(({ name, account, provider, host }) => (
            <div class="need-brief">
              <p>
                {line(name)}{" "}
                <span class="faint small">
                  {line(facts(`@${account}`, provider, hasSeveralHosts(succession) && host))}
                </span>
              </p>
              {order("Hand over", `Hand over to ${line(name)}`, () =>
                session.call("autodev/handover", { name }),
              )}
            </div>
          ))}
          <div class="need-brief">
            <p class="faint small">
              If the lead is stuck, the first that can speak takes over, with no packet.
            </p>
            {order("Take over", "Take over", () => session.call("autodev/takeover", {}))}
          </div>
          <div class="need-brief">
            <p class="faint small">Nobody leads after a release, until you start the run again.</p>
            {order("Release", "Release the lead", () => session.call("autodev/releaseLead", {}))}
          </div>
        </>
      )}
    </Dialog>
  );
}
