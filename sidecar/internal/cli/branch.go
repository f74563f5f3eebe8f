package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/review"
	"autodev/sidecar/internal/control/view"
)

func newBranchCommand(a *app) *cobra.Command {
	var wanted protocol.BranchParams
	cmd := a.yesFlag(a.jsonFlag(&cobra.Command{
		Use:   "branch [NAME]",
		Short: "Make a branch of the team's change alone, for a pull request",
		Long: `Commit the team's change, and none of yours, on the commit that you were on before the run.
Your checkout and your current branch stay as they are. NAME is made from the goal unless you give it.`,
		Example: "  autodev branch\n  autodev branch fix-login --commits",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
			wanted.Name = strings.Join(args, "")
			return a.branch(ctx, run, wanted)
		}),
	}))
	cmd.Flags().BoolVar(&wanted.Commits, "commits", false, "keep the team's own commits, in place of one")
	return cmd
}

// branch asks only if the branch would hold something that the user may not want to push.
func (a *app) branch(ctx context.Context, run *control.Run, wanted protocol.BranchParams) error {
	a.busy(busyReading)
	preview, err := review.PreviewBranch(ctx, run, wanted)
	if err != nil {
		return err
	}
	wanted.Name, wanted.Digest, wanted.Allow = preview.Name, preview.Commit, a.askAbout(preview.Credentials)
	if screen := view.Branch(preview, wanted); screen.Accept != nil {
		if a.saySections(screen.Sections); len(preview.Mixed)+len(wanted.Allow) > 0 {
			if err := a.agree(ctx, render.Line(screen.Question)); err != nil {
				return err
			}
		}
	}
	a.busy("Making the branch")
	result, err := review.Branch(ctx, run, wanted)
	return a.show(result, err, func() { a.saySections(view.Branched(result)) })
}

// askAbout returns the IDs of the credentials that the next question will allow. Only an answer does that, never --yes.
func (a *app) askAbout(credentials []protocol.Credential) (allow []string) {
	if len(credentials) > 0 && a.interactive() {
		a.yes, allow = false, protocol.CredentialIDs(credentials)
	}
	return allow
}
