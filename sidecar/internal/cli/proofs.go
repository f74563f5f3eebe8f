package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/review"
	"autodev/sidecar/internal/control/view"
)

func newProofsCommand(a *app) *cobra.Command {
	var source bool
	command := a.jsonFlag(&cobra.Command{
		Use:     "proofs",
		GroupID: groupWatch,
		Short:   "Show each criterion, with its proof's command and output",
		Example: "  autodev proofs\n  autodev proofs --source",
		Args:    takes(0, 0),
		RunE: a.withRun(func(_ context.Context, run *control.Run, _ []string) error {
			proofs, err := review.Proofs(run, source)
			if err != nil {
				return err
			}
			return show(a, proofs, a.sayProofs)
		}),
	})
	command.Flags().BoolVar(&source, "source", false, "also print each proof's files")
	return command
}

func (a *app) sayProofs(proofs protocol.Proofs) {
	if len(proofs.Criteria) == 0 {
		a.say("The run has no criteria. The examiner writes them as a run begins, unless the config turns it off or every participant is a command.")
	}
	for i, section := range view.Proofs(proofs) {
		if i > 0 {
			a.say("")
		}
		a.say("%s", strings.Join(a.printer.Section(section), "\n"))
	}
}
