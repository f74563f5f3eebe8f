// The ways from a run's page to the list.
import { useLayoutEffect, useRef } from "preact/hooks";
import { useSession, useStore } from "../hooks";
import { Button } from "../parts/Button";
import { Icon } from "../parts/Icon";
import { useRuns } from "./context";

function useIsOneOfSeveral(): boolean {
  const { pinned } = useSession();
  return Boolean(useStore(useRuns().list)?.several || pinned);
}

/** Above one of several runs, with what the others need. */
export function BackBar() {
  const runs = useRuns();
  const session = useSession();
  const button = useRef<HTMLButtonElement>(null);
  const run = useStore(session.view)?.run ?? session.pinned;
  const waiting = useStore(runs.list)?.needsYou.filter((need) => need.run !== run).length;
  // The row that led here is gone.
  useLayoutEffect(() => void (document.hasFocus() && button.current?.focus()), []);
  if (!useIsOneOfSeveral()) return null;
  return (
    <nav class="back small" aria-label="Runs">
      <button type="button" ref={button} onClick={() => runs.open("list")}>
        <Icon name="arrow-left" />
        All runs{" "}
        {Boolean(waiting) && (
          <span class="badge" title="What other runs need of you">
            {waiting}
          </span>
        )}
      </button>
      <span class="one-line faint typed">{run}</span>
    </nav>
  );
}

/** In the header of the only run. */
export function ListButton() {
  const runs = useRuns();
  const isDemo = useStore(useSession().view)?.demo;
  if (useIsOneOfSeveral() || isDemo) return null;
  return (
    <Button
      kind="quiet"
      icon="list-unordered"
      label="Add another goal, or read past runs"
      onClick={() => runs.open("list")}
    />
  );
}

/** Where there is no run yet. */
export function ListLink() {
  const runs = useRuns();
  if (useIsOneOfSeveral()) return null;
  return (
    <button type="button" class="small" onClick={() => runs.open("list")}>
      <span class="link">Queue several goals, or read past runs</span>
    </button>
  );
}
