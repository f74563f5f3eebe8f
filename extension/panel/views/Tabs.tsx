import type { Tab } from "../state/session";
import { Feed } from "./Feed";
import { useSession, useStore } from "./hooks";
import { Lanes } from "./lanes/Lanes";
import { Review } from "./review/Review";
import { Thread } from "./thread/Thread";

const everyTab = [
  { id: "thread", label: "Thread", View: Thread },
  { id: "lanes", label: "Lanes", View: Lanes },
  { id: "feed", label: "Feed", View: Feed },
  { id: "review", label: "Review", View: Review },
] satisfies { id: Tab; label: string; View: unknown }[];

const steps: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export function Tabs({ hasLanes }: { hasLanes: boolean }) {
  const session = useSession();
  const tabs = everyTab.filter(({ id }) => id !== "lanes" || hasLanes);
  const picked = useStore(session.tab);
  const current = tabs.some(({ id }) => id === picked) ? picked : "thread";
  const pick = (id: Tab) => {
    if (id !== current && id !== "review")
      (id === "lanes" ? session.openLane.value?.thread : session[id])?.follow();
    session.tab.set(id);
    document.getElementById(`tab-${id}`)?.focus();
  };
  const onKeyDown = ({ key }: KeyboardEvent, index: number) => {
    const step = steps[key];
    const next = step && tabs.at((index + step) % tabs.length);
    if (next) pick(next.id);
  };
  const View = tabs.find((tab) => tab.id === current)?.View ?? Thread;
  return (
    <>
      <div class="tabs" role="tablist" aria-label="Views">
        {tabs.map(({ id, label }, index) => (
          <button
            role="tab"
            id={`tab-${id}`}
            aria-selected={id === current}
            tabIndex={id === current ? 0 : -1}
            onClick={() => pick(id)}
            onKeyDown={(event) => onKeyDown(event, index)}
          >
            {label}
          </button>
        ))}
      </div>
      <div class="tab-panel" role="tabpanel" aria-labelledby={`tab-${current}`}>
        <View />
      </div>
    </>
  );
}
