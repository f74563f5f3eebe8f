package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/phone"
	"autodev/sidecar/internal/control/review"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/workspace"
)

// Doctor looks for what would stop a run: in the agent programs, the project's
// files, the run's records, the repository and the sandbox. It calls no model.
func Doctor(ctx context.Context, run *control.Run) (protocol.Diagnosis, error) {
	files, _, filesErr := run.TeamOnDisk()
	if errors.Is(filesErr, control.ErrNotSetUp) {
		filesErr = nil
	} else if filesErr == nil {
		filesErr = refuseMistakes(ctx, run, files)
	}
	machine := run.Machine() // a team that does not parse is among the files' problems
	state, recordsErr := ledger.Read(run.Run)
	checkoutErr := run.VetFolder(ctx)
	if recordsErr == nil && checkoutErr == nil {
		recordsErr = errors.Join(ledger.Verify(run.Run), review.CheckCheckpoints(ctx, run))
		checkoutErr = examineCheckout(ctx, run, machine.Team.Config, state)
	}
	diagnosis := protocol.Diagnosis{Problems: []string{}, Sandbox: run.Confinement(nil)}
	diagnosis.Agents, diagnosis.OK = machine.Examine(ctx)
	paired, phoneErr := phone.Status(run)
	diagnosis.Phone = paired
	if err := errors.Join(filesErr, phoneErr, vetHome(run), recordsErr, checkoutErr, machine.VetTeam(), verifySandbox(ctx, run, diagnosis.Sandbox)); err != nil {
		diagnosis.Problems, diagnosis.OK = strings.Split(err.Error(), "\n"), false
	}
	for _, withdrawal := range run.WithdrawEnded(ctx) {
		if withdrawal.Error != "" {
			diagnosis.Problems, diagnosis.OK = append(diagnosis.Problems, view.NotWithdrawn(withdrawal)), false
		} else {
			diagnosis.Withdrawals = append(diagnosis.Withdrawals, withdrawal)
		}
	}
	return diagnosis, ctx.Err()
}

// examineCheckout returns what would keep a run from opening its checkout or making its baseline.
func examineCheckout(ctx context.Context, run *control.Run, config protocol.Config, state *rules.State) error {
	if w, err := run.Worktree(); err != nil || w != nil && !run.HasFiles(*w) {
		return err // a start makes a missing worktree again
	}
	checkout, err := workspace.OpenCheckout(ctx, run.Run, config)
	if err != nil {
		return err
	}
	defer checkout.Close()
	if err := vetGitDirs(checkout); err != nil && config.Checkpoints {
		return err
	}
	if err := run.CheckBranch(ctx); err != nil && state.Status != protocol.Completed {
		return err
	}
	switch operation := checkout.Unfinished(); {
	case control.Alive(state), !checkout.IsRepository(), operation != "" && state.OwnsUnfinished():
		return nil
	case operation != "":
		return &repo.UnfinishedError{Operation: operation}
	}
	if _, err := checkout.Pending(ctx); err != nil || state.HoldsBaseline() {
		return err
	}
	return checkout.StuckLock()
}

// vetHome says why the run's records, or the accounts' leases, could not be stored.
func vetHome(run *control.Run) error {
	for _, dir := range []string{run.Project.Home(), run.Dir, run.Machine().Dir()} {
		if err := tryWriting(dir); err != nil {
			return fmt.Errorf("AutoDev %w, where it keeps its records; make that folder writable, or set %s to another", err, project.EnvHome)
		}
	}
	return nil
}

// vetGitDirs says why neither a baseline nor an agent's commit could be made.
func vetGitDirs(checkout *repo.Repo) error {
	for _, dir := range checkout.GitDirs() {
		for _, part := range []string{"", "objects", "refs/heads"} {
			if err := tryWriting(filepath.Join(dir, part)); err != nil {
				return fmt.Errorf("git %w, so nothing can be committed; make that folder writable", err)
			}
		}
	}
	return nil
}

// tryWriting makes and removes a file in dir, or in the nearest folder above it that exists.
func tryWriting(dir string) error {
	// Git takes no file with this ending for a ref.
	file, err := os.CreateTemp(dir, "autodev-*.lock")
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return tryWriting(parent)
	} else if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write in %s (%w)", dir, failed.Err)
	} else if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}
