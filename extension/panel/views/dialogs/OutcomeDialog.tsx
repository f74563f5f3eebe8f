import type { Section } from "../../../../shared/protocol/protocol";
import { Sections } from "../parts/Sections";
import { Dialog } from "./Dialog";

/** What a request did, beyond what its button said. */
export function OutcomeDialog({ title, outcome }: { title: string; outcome: Section[] }) {
  return (
    <Dialog title={title} subject={{ value: outcome }}>
      {(sections) => (
        <div class="terms stack" role="status">
          <Sections sections={sections} />
        </div>
      )}
    </Dialog>
  );
}
