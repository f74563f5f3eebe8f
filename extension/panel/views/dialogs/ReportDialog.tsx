import { useAnswer, useSession } from "../hooks";
import { Markdown } from "../parts/Markdown";
import { Dialog } from "./Dialog";

export function ReportDialog({ method }: { method: "autodev/report" | "autodev/reportAll" }) {
  const session = useSession();
  const report = useAnswer(() => session.call(method, {}));
  return (
    <Dialog title="Report" subject={report}>
      {({ markdown = "" }) => (
        <div class="report">
          <Markdown text={markdown} />
        </div>
      )}
    </Dialog>
  );
}
