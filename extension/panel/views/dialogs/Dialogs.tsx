import { useSession, useStore } from "../hooks";
import { ChecksDialog } from "./ChecksDialog";
import { DiffDialog } from "./DiffDialog";
import { GateDialog } from "./GateDialog";
import { LeadDialog } from "./LeadDialog";
import { PreviewDialog } from "./PreviewDialog";
import { ReportDialog } from "./ReportDialog";

export function Dialogs() {
  const dialog = useStore(useSession().dialog);
  switch (dialog?.kind) {
    case "preview":
      return <PreviewDialog title={dialog.title} preview={dialog.preview} />;
    case "diff":
      return <DiffDialog turn={dialog.turn} path={dialog.path} />;
    case "gate":
      return <GateDialog id={dialog.id} />;
    case "lead":
      return <LeadDialog />;
    case "checks":
      return <ChecksDialog />;
    case "report":
      return <ReportDialog method="autodev/report" />;
    case undefined:
      return null;
  }
}
