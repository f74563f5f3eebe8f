import type { Card } from "../../../../shared/protocol/protocol";
import { exact, line } from "../../text/safe";
import { GateDialog } from "../dialogs/GateDialog";
import { showPreview } from "../dialogs/PreviewDialog";
import { useSession } from "../hooks";
import { Name } from "../parts/Author";
import { Button, LinkButton } from "../parts/Button";
import { Icon } from "../parts/Icon";
import { InWorktree } from "../parts/Links";
import { Markdown, Prose } from "../parts/Markdown";
import { Reply } from "./Reply";

export function NeedItem({ card }: { card: Card }) {
  const session = useSession();
  const { id, kind, seq, sign, verb, text, escalation, actions } = card;
  const review = reviewOf();
  const about = (
    <div>
      {verb && (
        <p>
          <Name name={card.from} /> {verb}
        </p>
      )}
      {kind === "gate" ? (
        <p class="one-line faint typed">{exact(card.action ?? "")}</p>
      ) : verb ? (
        <Markdown text={text} />
      ) : (
        <Prose text={text} />
      )}
      {kind === "notice" && seq && text.endsWith("…") && (
        <LinkButton text="Read all of it" onClick={() => session.showPost(seq)} />
      )}
      {escalation && <p class="faint small">{line(escalation)}</p>}
    </div>
  );
  return (
    <li class="lane need" aria-label={sign.label}>
      <Icon {...sign} />
      <div class={review ? "need-brief" : "stack"}>
        <InWorktree.Provider value={card.worktree}>{about}</InWorktree.Provider>
        {review ? <Button {...review}>Review</Button> : <Reply card={card} />}
      </div>
    </li>
  );

  /** A verdict is given only where all of the gate's action, or of the changes, can be read. */
  function reviewOf() {
    const preview = actions.find(({ previews }) => previews);
    if (preview) return { label: preview.label, onClick: () => showPreview(session, preview) };
    const onClick = () => (seq ? session.showPost(seq) : session.dialog.set(<GateDialog id={id} />));
    return kind === "gate" && { label: `Review gate ${id}`, onClick };
  }
}
