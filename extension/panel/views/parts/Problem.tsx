import { Icon } from "./Icon";
import { Prose } from "./Markdown";

export function Problem({ text }: { text: string | undefined }) {
  if (!text) return null;
  return (
    <div class="problem signed" role="alert">
      <Icon name="error" tone="bad" />
      <Prose text={text} />
    </div>
  );
}
