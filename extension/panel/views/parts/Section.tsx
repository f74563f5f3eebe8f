import type { ComponentChildren } from "preact";

interface Props {
  title: string;
  action?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, action, children }: Props) {
  return (
    <section class="stack" aria-label={title}>
      <div class="section-head spread">
        <h2 class="faint">{title}</h2>
        {action}
      </div>
      {children}
    </section>
  );
}
