import { createContext } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Shown } from "../../../shared/protocol/protocol";
import { messageOf } from "../state/problem";
import { requestFor, type Request } from "../state/run";
import type { Session } from "../state/session";
import type { Store } from "../state/store";

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("a view is outside the panel");
  return session;
}

/** The run that a component was first drawn for. What it asks for can then never reach a later run. */
export function useShownRun(): string | undefined {
  return useState(useSession().run)[0];
}

export function useStore<T>(store: Store<T>): T {
  const [, show] = useState(() => store.value);
  useLayoutEffect(() => {
    const update = () => show(() => store.value);
    update();
    return store.listen(update);
  }, [store]);
  return store.value;
}

/** A field's unsent text, which survives hiding the view. */
export function useDraft(field: string, initial = ""): [string, (text: string) => void] {
  const { drafts } = useSession();
  const [text, setText] = useState(() => drafts.get(field));
  const change = (next: string) => {
    drafts.set(field, next);
    setText(next);
  };
  return [text ?? initial, change];
}

/** A checkbox's draft. */
export function useTick(field: string): [boolean, (isTicked: boolean) => void] {
  const [text, setText] = useDraft(field);
  return [text !== "", (isTicked) => setText(isTicked ? "on" : "")];
}

/** Something that the user asks for, one at a time, and why it last failed. */
export function useTask() {
  const [state, setState] = useState({ busy: false, problem: "" });
  const underWay = useRef<AbortController>(undefined);
  const run = (work: (signal: AbortSignal) => Promise<unknown>) => {
    if (state.busy) return;
    setState({ busy: true, problem: "" });
    underWay.current = new AbortController();
    work(underWay.current.signal).then(
      () => setState({ busy: false, problem: "" }),
      (error: unknown) => setState({ busy: false, problem: messageOf(error) }),
    );
  };
  /** Drops a problem that events have overtaken. */
  const forget = () => setState((state) => (state.problem ? { ...state, problem: "" } : state));
  useOnReconnect(forget);
  return { ...state, run, forget, cancel: () => underWay.current?.abort() };
}

/** A task that sends the requests of actions, for the run that was shown. On the list of runs, `listed` names it. */
export function useActionTask(listed?: string) {
  const { host, root } = useSession();
  const shown = useShownRun();
  const task = useTask();
  const request = (action: Request, typed?: object, signal?: AbortSignal) =>
    host.request(...requestFor(action, { root, run: listed ?? shown }, typed), signal) as Promise<Shown>;
  return { ...task, request, perform: (action: Request) => task.run(() => request(action)) };
}

function useOnReconnect(listener: () => void): void {
  const { connections } = useSession();
  useLayoutEffect(() => connections.listen(listener));
}

export interface Answer<T> {
  value?: T;
  problem?: string;
  /** Whether `again` has yet to be answered. */
  busy?: boolean;
  again: () => void;
}

/** Asks once, and again when `inputs` change, but never twice at once. The last value stays until the next one comes. */
export function useAnswer<T>(ask: () => Promise<T>, inputs: unknown[] = []): Answer<T> {
  type Outcome = Pick<Answer<T>, "value" | "problem">;
  const [[answer, answered], setAnswer] = useState<[Outcome, number]>([{}, 0]);
  const [attempt, setAttempt] = useState(0);
  const asking = useRef(Promise.resolve());
  useLayoutEffect(() => {
    let isCurrent = true;
    const keep = (outcome: Outcome) => void (isCurrent && setAnswer([outcome, attempt]));
    asking.current = asking.current.then(async () => {
      if (!isCurrent) return;
      await ask().then(
        (value) => keep({ value }),
        (error: unknown) => keep({ problem: messageOf(error) }),
      );
    });
    return () => void (isCurrent = false);
  }, [attempt, ...inputs]);
  const again = () => setAttempt((n) => n + 1);
  useOnReconnect(() => answer.problem && again());
  return { ...answer, busy: answered !== attempt, again };
}

const readingMs = 1000;

/** A new card's buttons may appear under the pointer, so they do nothing while this is true. */
export function useIsNew(): boolean {
  const [isNew, setNew] = useState(true);
  useEffect(() => {
    const timer = setTimeout(() => setNew(false), readingMs);
    return () => clearTimeout(timer);
  }, []);
  return isNew;
}

/** The time, renewed every `ms`. */
export function useNow(ms = 1000): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), ms);
    return () => clearInterval(timer);
  }, []);
  return now;
}
