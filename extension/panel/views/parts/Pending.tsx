import { Icon } from "./Icon";

export function Pending({ text }: { text: string }) {
  return (
    <p class="pending signed faint" role="status">
      <Icon name="loading" />
      {text}
    </p>
  );
}
