import type { Method } from "../../panel/transport";

/** What the status bar says while a request that can be slow is under way. */
export const waits: Partial<Record<Method, string>> = {
  "autodev/prepare": "Looking at the project",
  "autodev/proposal": "Looking at the project",
  "autodev/run": "Starting the run",
  "autodev/start": "Starting the run",
  "autodev/demo": "Starting the demo",
  "autodev/send": "Sending",
  "autodev/stop": "Stopping the run",
  "autodev/newRun": "Archiving the run",
  "autodev/mergePreview": "Looking at your checkout",
  "autodev/merge": "Merging",
  "autodev/confirm": "Confirming",
  "autodev/restore": "Restoring, once no turn is under way",
  "autodev/report": "Writing the report",
  "autodev/checkpoints": "Reading the checkpoints",
  "autodev/diff": "Reading the changes",
  "autodev/teamDiff": "Reading the changes",
  "autodev/branchPreview": "Reading the changes",
  "autodev/branch": "Making the branch",
  "autodev/restorePreview": "Reading the changes",
};
