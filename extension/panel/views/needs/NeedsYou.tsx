import { useLayoutEffect, useState } from "preact/hooks";
import type { Need } from "../../../../shared/protocol/protocol";
import { Icon } from "../parts/Icon";
import { NeedItem } from "./NeedItem";

export function NeedsYou({ needs }: { needs: Need[] }) {
  const [isOpen, setOpen] = useState(true);
  useLayoutEffect(() => setOpen(true), [needs.map((need) => need.id).join()]);
  if (needs.length === 0) return null;
  return (
    <section class="needs" aria-label="Needs you">
      <h2 class="caption">
        <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Icon name={isOpen ? "chevron-down" : "chevron-right"} />
          Needs you <span class="badge">{needs.length}</span>
        </button>
      </h2>
      <ul hidden={!isOpen}>
        {needs.map((need) => (
          <NeedItem key={need.id} need={need} />
        ))}
      </ul>
    </section>
  );
}
