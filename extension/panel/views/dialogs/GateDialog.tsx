import { useEffect } from "preact/hooks";
import { useSession, useStore } from "../hooks";
import { InWorktree } from "../parts/Links";
import { Markdown } from "../parts/Markdown";
import { OpenGate } from "../thread/GateCard";
import { Dialog } from "./Dialog";

/** For a swarm's gate, which has no card on the run's thread. It closes when the gate does. */
export function GateDialog({ id }: { id: string }) {
  const { view, dialog } = useSession();
  const value = useStore(view)?.cards.find((card) => card.id === id);
  useEffect(() => void (value ?? dialog.set(undefined)), [value]);
  return (
    <Dialog title={`Review gate ${id}`} subject={{ value }}>
      {(card) => (
        <InWorktree.Provider value={card.worktree}>
          {card.text !== card.action && <Markdown text={card.text} />}
          <OpenGate card={card} />
        </InWorktree.Provider>
      )}
    </Dialog>
  );
}
