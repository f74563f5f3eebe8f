import type { CriterionRow, Line } from "../../../shared/protocol/protocol";
import type { Run } from "../state/run";
import { line } from "../text/safe";
import { Icon } from "./parts/Icon";
import { Sections } from "./parts/Sections";

/** The live list, folded to its tally until the user opens it. */
export function Criteria({ view: { criteriaSign, criterionRows } }: { view: Run }) {
  if (!criteriaSign) return null;
  return (
    <details class="criteria small">
      <summary>
        <Icon {...criteriaSign} /> {criteriaSign.label}
      </summary>
      <CriterionList rows={criterionRows ?? []} />
    </details>
  );
}

/** A row that has `lines` unfolds to them. */
export function CriterionList({ rows }: { rows: (CriterionRow & { lines?: Line[] })[] }) {
  return (
    <ul class="criterion-list" aria-label="Criteria">
      {rows.map(({ lines, ...row }) =>
        lines ? (
          <li key={row.id}>
            <details class="evidence">
              <summary class="signed">
                <Criterion {...row} />
                <Icon icon="chevron-right" />
              </summary>
              <Sections sections={[{ lines }]} />
            </details>
          </li>
        ) : (
          <li key={row.id} class="signed">
            <Criterion {...row} />
          </li>
        ),
      )}
    </ul>
  );
}

function Criterion({ id, text, why, sign }: CriterionRow) {
  return (
    <>
      <Icon {...sign} />
      <span>
        {line(text)}{" "}
        <span class="faint">
          {line(id)} · {sign.label}
          {why && `: ${line(why)}`}
        </span>
      </span>
    </>
  );
}
