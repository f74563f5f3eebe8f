import { useMemo } from "preact/hooks";
import type { Report } from "../../../../shared/protocol/protocol";
import { CriterionList } from "../Criteria";
import { showPreview } from "../dialogs/PreviewDialog";
import { ReportDialog } from "../dialogs/ReportDialog";
import { useSession } from "../hooks";
import { ActionButton, Button } from "../parts/Button";
import { Markdown } from "../parts/Markdown";
import { Section, Sections } from "../parts/Sections";
import { Screenshot } from "./Screenshot";
import type { Patches } from "./usePatches";

/** All that comes above the diff. */
export function Outcome({
  report,
  patches,
  readOnly,
}: {
  report: Report;
  patches: Patches;
  readOnly?: boolean;
}) {
  const { review, changes } = report;
  // The list draws this again as it scrolls.
  const findings = useMemo(() => <Findings report={report} />, [report]);
  const anyUnfolded = changes.some(patches.isUnfolded);
  const foldAll = changes.length > 0 && (
    <Button
      icon={anyUnfolded ? "collapse-all" : "expand-all"}
      label={anyUnfolded ? "Fold all files" : "Unfold all files"}
      onClick={() => patches.setUnfolded(changes, !anyUnfolded)}
    />
  );
  return (
    <div class="outcome">
      {findings}
      <Section title={review?.totals ?? ""} action={foldAll}>
        {changes.length > 0 && !readOnly && (
          <p class="faint small">Click a line to comment on it, or use the arrow keys and Enter.</p>
        )}
      </Section>
    </div>
  );
}

function Findings({ report: { review, screenshots } }: { report: Report }) {
  const session = useSession();
  if (!review) return null;
  return (
    <>
      <div class="actions">
        {review.actions.map((action) => (
          <ActionButton action={action} onPress={() => showPreview(session, action)} />
        ))}
        <Button icon="checklist" onClick={() => session.dialog.set(<ReportDialog method="autodev/report" />)}>
          Report
        </Button>
      </div>
      <Sections sections={review.risks} />
      {review.statements.map(({ title, text }) => (
        <Section title={title}>
          <Markdown text={text} />
        </Section>
      ))}
      {review.criteria.length > 0 && (
        <Section title="Criteria">
          <CriterionList rows={review.criteria} />
        </Section>
      )}
      <Sections sections={review.tests} />
      {screenshots && (
        <Section title="The audit's screenshots">
          <div class="screenshots actions">
            {screenshots.map((path, i) => (
              <Screenshot key={path} path={path} label={`Screenshot ${i + 1}`} />
            ))}
          </div>
        </Section>
      )}
      <Sections sections={review.leftOut} />
    </>
  );
}
