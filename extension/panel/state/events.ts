import type { Event } from "../../../shared/protocol/protocol";

const shownSteps = 3;

/** The last few things done in the turn or check that is under way. */
export function withActivity(steps: readonly Event[], events: Event[]): readonly Event[] {
  return events.reduce((kept, event) => {
    if (["turn.start", "turn.end", "check.end", "status"].includes(event.type)) return [];
    const isStep = ["agent.thinking", "agent.message", "agent.tool", "check.start"].includes(event.type);
    return isStep ? [...kept, event].slice(-shownSteps) : kept;
  }, steps);
}
