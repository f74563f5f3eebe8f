package demo

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// stage stands in for the engine: it keeps a thread and hears each turn's move.
type stage struct {
	t            *testing.T
	root, thread string
}

func newStage(t *testing.T) *stage {
	root, err := Create(t.Context(), t.TempDir(), []string{"unused"})
	if err != nil {
		t.Fatal(err)
	}
	return &stage{t: t, root: root}
}

func (s *stage) turn(name string) (move string) {
	s.t.Helper()
	agent := Agent{Name: name, Dir: s.root, Out: io.Discard, Call: func(_ context.Context, tool string, args map[string]any) (string, error) {
		switch tool {
		case "read_thread":
			return s.thread, nil
		case "run_approved":
			return Shell(s.t.Context(), s.root, deleteBranch)
		case "verdict":
			move = fmt.Sprint("accept ", args["accept"])
		default:
			move = fmt.Sprint(args["kind"])
		}
		s.thread += fmt.Sprintln(args["text"])
		return "", nil
	}}
	if err := agent.Play(s.t.Context()); err != nil {
		s.t.Fatal(err)
	}
	return move
}

func TestEitherVerdictLeadsToAcceptanceAndOnlyApprovalDeletes(t *testing.T) {
	for verdict, wantKept := range map[string]bool{"approved": false, "denied": true} {
		t.Run(verdict, func(t *testing.T) {
			s := newStage(t)
			moves := []string{s.turn("builder"), s.turn("reviewer"), s.turn("builder")}
			s.thread += "Gate g3 " + verdict + " by the user\n"
			for _, name := range []string{"builder", "audit", "reviewer", "builder", "reviewer", "audit"} {
				moves = append(moves, s.turn(name))
			}
			want := []string{"work_done", "handoff", "gate", "done", "accept false", "handoff", "work_done", "done", "accept true"}
			if !slices.Equal(moves, want) {
				t.Errorf("moves = %q, want %q", moves, want)
			}
			found, err := Shell(t.Context(), s.root, "git ls-remote origin "+staleBranch)
			if kept := found != ""; err != nil || kept != wantKept {
				t.Errorf("branch kept = %t, %v; want %t", kept, err, wantKept)
			}
		})
	}
}

func TestAgentsDecideFromTheRepository(t *testing.T) {
	s := newStage(t)
	if err := os.WriteFile(filepath.Join(s.root, "slug.sh"), []byte(slugWhole), 0o600); err != nil {
		t.Fatal(err)
	}
	if builder, audit := s.turn("builder"), s.turn("audit"); builder != "gate" || audit != "accept true" {
		t.Errorf("with slug.sh already right, the builder chose %q and the audit %q", builder, audit)
	}
}

func TestTheUsersGitVariablesLeadNowhere(t *testing.T) {
	elsewhere := t.TempDir()
	t.Setenv("GIT_DIR", elsewhere)
	newStage(t).turn("builder")
	if written, err := os.ReadDir(elsewhere); err != nil || len(written) > 0 {
		t.Errorf("GIT_DIR holds %v, %v; want nothing", written, err)
	}
}
