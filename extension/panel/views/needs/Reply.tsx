import type { Need } from "../../../../shared/protocol/protocol";
import { onceStored } from "../../state/problem";
import { useDraft, useSession, useTask } from "../hooks";
import { Button } from "../parts/Button";
import { Problem } from "../parts/Problem";
import { TextBox } from "../parts/TextBox";

/** Answers a question or a notice, and holds or releases the browser tools for a notice. */
export function Reply({ need }: { need: Need }) {
  const session = useSession();
  const task = useTask();
  const { id, holds, pinned, answered } = need;
  const [text, setText] = useDraft(`answer ${id}`);
  const isBlank = text.trim() === "";
  const answer = () => {
    if (!isBlank) task.run(() => onceStored(session.call("autodev/answer", { id, text }), () => setText("")));
  };
  const holdButton = (method: "autodev/hold" | "autodev/release", label: string) => (
    <Button unavailable={task.busy} onClick={() => task.run(() => session.call(method, { id }))}>
      {label}
    </Button>
  );
  return (
    <>
      {holds && (
        <p class="faint small">Browser tools are held until you {pinned ? "release them" : "answer"}.</p>
      )}
      <div class="actions reply">
        {!answered && (
          <>
            <TextBox
              label="Your answer"
              placeholder="Your answer"
              value={text}
              onChange={setText}
              onSubmit={answer}
            />
            <Button kind="primary" unavailable={isBlank || task.busy} onClick={answer}>
              Answer
            </Button>
          </>
        )}
        {need.kind === "notice" && !pinned && holdButton("autodev/hold", "Hold")}
        {holds && holdButton("autodev/release", "Release")}
      </div>
      <Problem text={task.problem} />
    </>
  );
}
