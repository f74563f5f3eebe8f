import type { Comment } from "../../../../shared/protocol/protocol";
import { onceStored } from "../../state/problem";
import { count } from "../../text/figures";
import { useAnswer, useDraft, useSession, useShownRun, useStore, useTask } from "../hooks";
import { Button } from "../parts/Button";
import { Banner, Problem } from "../parts/Status";
import { ReviewList } from "./ReviewList";

const parsed = (draft = "") => JSON.parse(draft || "[]") as Comment[];

/** The outcome and the team's whole diff, whose lines take comments. */
export function Review() {
  const session = useSession();
  const run = useShownRun();
  const task = useTask();
  const view = useStore(session.view);
  const news = [view?.seq, view?.status, view?.worktree?.merge, view?.progress, view?.criteriaSign?.label];
  const report = useAnswer(() => session.call("autodev/report", { run }), [...news, view?.readOnly]);
  const field = `comments ${run}`;
  const [draft, setDraft] = useDraft(field);
  const setComments = (all: Comment[]) => setDraft(all.length > 0 ? JSON.stringify(all) : "");
  const comments = view?.readOnly ? [] : parsed(draft);
  const written = comments.filter(({ text }) => text.trim());

  const send = () => {
    if (written.length === 0) return;
    const sent = () => {
      // Whatever was written while they were on their way stays.
      const gone = new Set(comments.map((comment) => JSON.stringify(comment)));
      setComments(parsed(session.drafts.get(field)).filter((comment) => !gone.has(JSON.stringify(comment))));
    };
    task.run(async () => {
      await onceStored(session.call("autodev/send", { run, text: "", comments: written }), sent);
      session.thread.follow();
      session.tab.set("thread");
      document.getElementById("tab-thread")?.focus();
    });
  };

  if (!report.value) {
    return (
      <Banner problem={report.problem} pending="Reading the work…">
        <Button onClick={report.again}>Try again</Button>
      </Banner>
    );
  }
  return (
    <>
      <ReviewList
        report={report.value}
        comments={comments}
        setComments={setComments}
        readOnly={view?.readOnly}
        onSend={send}
      />
      {(written.length > 0 || task.problem) && (
        <div class="review-send stack">
          <Problem text={task.problem} />
          {written.length > 0 && (
            <Button kind="primary" icon="send" busy={task.busy} onClick={send}>
              Send {count(written.length, "comment")} to the team
            </Button>
          )}
        </div>
      )}
    </>
  );
}
