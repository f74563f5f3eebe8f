import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { Report } from "../../../../shared/protocol/protocol";
import { CriterionList } from "../Criteria";
import { useSession } from "../hooks";
import { Button } from "../parts/Button";
import { Markdown } from "../parts/Markdown";
import { Section } from "../parts/Section";
import { Sections } from "../parts/Sections";
import { Screenshot } from "./Screenshot";

interface Props {
  report: Report;
  readOnly?: boolean;
  children: ComponentChildren;
}

/** All that comes above the diff. `children` go beside the diff's title. */
export function Outcome({ report, readOnly, children }: Props) {
  const { review, changes } = report;
  // The list draws this again as it scrolls.
  const findings = useMemo(() => <Findings report={report} />, [report]);
  return (
    <div class="outcome">
      {findings}
      <Section title={review?.totals ?? ""} action={changes.length > 0 && children}>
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
          <Button
            kind={action.place === "next" ? "primary" : "secondary"}
            icon={action.icon}
            onClick={() => session.preview(action.label, action)}
          >
            {action.label}
          </Button>
        ))}
        <Button icon="checklist" onClick={() => session.dialog.set({ kind: "report" })}>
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
          <div class="screenshots">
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
