import type { ComponentChildren } from "preact";
import type { Need } from "../../../../shared/protocol/protocol";
import { escalationOf } from "../../state/swarm";
import { exact, line } from "../../text/safe";
import { useSession } from "../hooks";
import { Name } from "../parts/Author";
import { Button } from "../parts/Button";
import { Icon } from "../parts/Icon";
import { Markdown, Prose } from "../parts/Markdown";
import { Reply } from "./Reply";

export function NeedItem({ need }: { need: Need }) {
  const session = useSession();
  switch (need.kind) {
    // A verdict is given only on the gate's card, where all of the action can be read.
    case "gate":
      return (
        <Item icon="shield" label={`Open gate ${need.id}`}>
          <Brief
            review={`Review gate ${need.id}`}
            onReview={() =>
              need.seq ? session.showPost(need.seq) : session.dialog.set({ kind: "gate", id: need.id })
            }
          >
            <p>
              <Name name={need.from} /> needs approval
            </p>
            <p class="one-line faint typed">{exact(need.action ?? "")}</p>
            <Escalation need={need} />
          </Brief>
        </Item>
      );
    case "question":
    case "notice": {
      const isNotice = need.kind === "notice";
      return (
        <Item icon={isNotice ? "bell" : "question"} label={`${isNotice ? "Notice" : "Question"} ${need.id}`}>
          <div>
            <Name name={need.from} /> {isNotice ? "tells you" : "asks"}
            <Markdown text={need.text} />
            <Escalation need={need} />
          </div>
          <Reply need={need} />
        </Item>
      );
    }
    case "confirm":
      return (
        <Item icon="diff" label="Changes to confirm">
          <Brief review="Review changes" onReview={() => session.dialog.set({ kind: "confirm" })}>
            <Prose text={need.text} />
          </Brief>
        </Item>
      );
    default:
      return (
        <Item icon="info" label={need.id}>
          <Prose text={need.text} />
        </Item>
      );
  }
}

function Escalation({ need }: { need: Need }) {
  return need.class ? <p class="faint small">{line(escalationOf(need))}</p> : null;
}

function Item({ icon, label, children }: { icon: string; label: string; children: ComponentChildren }) {
  return (
    <li class="need" aria-label={label}>
      <Icon name={icon} tone="urgent" />
      <div class="stack">{children}</div>
    </li>
  );
}

function Brief(props: { review: string; onReview: () => void; children: ComponentChildren }) {
  return (
    <div class="need-brief">
      <div>{props.children}</div>
      <Button label={props.review} onClick={props.onReview}>
        Review
      </Button>
    </div>
  );
}
