import { useSession, useStore } from "../hooks";
import { ChecksDialog } from "./ChecksDialog";
import { ConfirmDialog } from "./ConfirmDialog";
import { DiffDialog } from "./DiffDialog";
import { GateDialog } from "./GateDialog";
import { LeadDialog } from "./LeadDialog";
import { MergeDialog } from "./MergeDialog";
import { NewRunDialog } from "./NewRunDialog";
import { RestoreDialog } from "./RestoreDialog";

export function Dialogs() {
  const dialog = useStore(useSession().dialog);
  switch (dialog?.kind) {
    case "restore":
      return <RestoreDialog target={dialog.target} />;
    case "diff":
      return <DiffDialog turn={dialog.turn} path={dialog.path} />;
    case "confirm":
      return <ConfirmDialog />;
    case "newRun":
      return <NewRunDialog />;
    case "gate":
      return <GateDialog id={dialog.id} />;
    case "lead":
      return <LeadDialog />;
    case "checks":
      return <ChecksDialog />;
    case "merge":
      return <MergeDialog />;
    case undefined:
      return null;
  }
}
