package cli

import (
	"context"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/follow"
	"autodev/sidecar/internal/control/review"
	"autodev/sidecar/internal/control/view"
)

func newProofsCommand(a *app) *cobra.Command {
	var source bool
	var lane string
	command := a.jsonFlag(&cobra.Command{
		Use:     "proofs",
		Short:   "Show each criterion, with its proof's command and output",
		Example: "  autodev proofs\n  autodev proofs --source\n  autodev proofs --lane api",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			folder := run.Run
			if lane != "" {
				logs, err := follow.Open(ctx, run, lane)
				if err != nil {
					return err
				}
				if logs.Task != "" {
					folder = run.Lane(logs.Task) // its reviews ran where the lead was, wherever the lane did
				}
			}
			proofs, err := review.Proofs(folder, source)
			return a.show(proofs, err, func() { a.sayProofs(proofs, lane != "") })
		}),
	})
	command.Flags().BoolVar(&source, "source", false, "also print each proof's files")
	command.Flags().StringVar(&lane, "lane", "", "show those of the task `TASK`, which its reviews judged")
	return command
}

func (a *app) sayProofs(proofs protocol.Proofs, ofLane bool) {
	if len(proofs.Criteria) == 0 && ofLane {
		a.say("No review on this machine has judged a criterion of that task.")
	} else if len(proofs.Criteria) == 0 {
		a.say("The run has no criteria. The examiner writes them as a run begins, unless the config turns it off or every participant is a command.")
	}
	a.saySections(view.Proofs(proofs))
}
