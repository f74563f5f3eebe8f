import { useLayoutEffect, useState } from "preact/hooks";
import type { Card } from "../../../../shared/protocol/protocol";
import { Icon } from "../parts/Icon";
import { NeedItem } from "./NeedItem";

export function NeedsYou({ cards }: { cards: Card[] }) {
  const [isOpen, setOpen] = useState(true);
  useLayoutEffect(() => setOpen(true), [cards.map((card) => card.id).join()]);
  if (cards.length === 0) return null;
  return (
    <section class="needs" aria-label="Needs you">
      <h2 class="caption">
        <button aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Icon icon={isOpen ? "chevron-down" : "chevron-right"} />
          Needs you <span class="badge">{cards.length}</span>
        </button>
      </h2>
      <ul hidden={!isOpen}>
        {cards.map((card) => (
          <NeedItem key={card.id} card={card} />
        ))}
      </ul>
    </section>
  );
}
