import type { Event, Sign } from "../../../shared/protocol/protocol";

export function signOf(event: Event): Sign {
  const sign = (icon: string, label: string, tone?: Sign["tone"]) => ({ icon, label, tone });
  switch (event.type) {
    case "turn.start":
      return sign("play", "takes the turn", "active");
    case "turn.end":
      return sign("debug-stop", "ends the turn");
    case "agent.thinking":
      return sign("lightbulb", "thinks");
    case "agent.message":
      return sign("comment", "says");
    case "agent.tool":
      return sign("tools", `uses ${event.tool ?? "a tool"}`);
    case "agent.usage":
      return sign("graph", "has spent so far");
    case "post":
      return sign("comment-discussion", `posts #${event.post}`, "good");
    case "check.start":
      return sign("beaker", "check starts");
    case "check.end":
      return sign("beaker", "check ends");
    case "status":
      return sign("pulse", `status ${event.status?.replace("_", " ")}`, "active");
    case "supervisor.giveup":
      return sign("error", "not restarted", "bad");
    case "warning":
      return sign("warning", "warning", "urgent");
    default:
      return sign("info", event.type);
  }
}

const shownSteps = 3;

/** The last few things done in the turn or check that is under way. */
export function withActivity(steps: readonly Event[], events: Event[]): readonly Event[] {
  return events.reduce((kept, event) => {
    if (["turn.start", "turn.end", "check.end", "status"].includes(event.type)) return [];
    const isStep = ["agent.thinking", "agent.message", "agent.tool", "check.start"].includes(event.type);
    return isStep ? [...kept, event].slice(-shownSteps) : kept;
  }, steps);
}
