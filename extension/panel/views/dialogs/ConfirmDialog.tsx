import { useAnswer, useSession } from "../hooks";
import { ProposalView } from "../setup/ProposalView";
import { Dialog } from "./Dialog";

export function ConfirmDialog() {
  const session = useSession();
  const proposal = useAnswer(() => session.call("autodev/proposal", {}));
  return (
    <Dialog
      title="Confirm changes"
      subject={proposal}
      accept={{ label: "Confirm", run: ({ digest }) => session.call("autodev/confirm", { digest }) }}
    >
      {(proposal) => <ProposalView proposal={proposal} />}
    </Dialog>
  );
}
