import type { Action, AddChoice, Display, RunView, Target, Update } from "../../../shared/protocol/protocol";
import type { Method, Params } from "../transport";

/** A run's state, with the words and actions that the sidecar has for it. */
export type Run = RunView & Display;

export function runIn({ view, display }: Update): Run | undefined {
  return view && display && { ...view, ...display };
}

export type Request = Pick<Action, "method" | "params">;

/** `target` is the run that the user was shown, and `typed` what they added. */
export function requestFor({ method, params }: Request, target: Target, typed?: object) {
  return [method as Method, { ...params, ...typed, ...target } as Params<Method>] as const;
}

/** Completes the list's "add" with what the user typed and chose. */
export function addition(add: Action, goal: string, choices: (AddChoice | undefined)[]): Action {
  const chosen = choices.flatMap((choice) => Object.entries(choice?.params ?? {}));
  return { ...add, params: { ...Object.fromEntries(chosen), goal: goal.trim() } };
}

export function named(actions: Action[], name: string): Action | undefined {
  return actions.find((action) => action.name === name);
}
