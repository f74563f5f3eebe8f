import type { ComponentChildren } from "preact";
import type { Sign } from "../../../../shared/protocol/protocol";
import { line } from "../../text/safe";
import { Avatar, Name } from "../parts/Author";
import { Icon } from "../parts/Icon";

interface Props {
  from: string;
  move: Sign | undefined;
  to?: string;
  /** When it happened. */
  children?: ComponentChildren;
}

export function Byline({ from, move, to, children }: Props) {
  return (
    <>
      <Avatar name={from} />
      <div class="post-head">
        <span class="post-who">
          <Name name={from} />
          {move && (
            <span class="move">
              <Icon {...move} />
              {line(move.label)}
            </span>
          )}
          {to && <span class="move">to {to === "user" ? "you" : line(to)}</span>}
        </span>
        <span class="post-when figure">{children}</span>
      </div>
    </>
  );
}
