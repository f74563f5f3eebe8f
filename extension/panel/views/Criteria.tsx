import type { CriterionRow } from "../../../shared/protocol/protocol";
import type { Run } from "../state/run";
import { line } from "../text/safe";
import { Icon } from "./parts/Icon";

/** The live list, folded to its tally until the user opens it. */
export function Criteria({ view: { criteriaSign, criterionRows } }: { view: Run }) {
  if (!criteriaSign) return null;
  return (
    <details class="criteria small">
      <summary>
        <Icon name={criteriaSign.icon} tone={criteriaSign.tone} /> {criteriaSign.label}
      </summary>
      <CriterionList rows={criterionRows ?? []} />
    </details>
  );
}

export function CriterionList({ rows }: { rows: CriterionRow[] }) {
  return (
    <ul class="criterion-list" aria-label="Criteria">
      {rows.map(({ id, text, why, sign }) => (
        <li key={id} class="signed">
          <Icon name={sign.icon} tone={sign.tone} />
          <span>
            {line(text)}{" "}
            <span class="faint">
              {line(id)} · {sign.label}
              {why && `: ${line(why)}`}
            </span>
          </span>
        </li>
      ))}
    </ul>
  );
}
