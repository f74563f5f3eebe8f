package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/rules"
)

type criteriaArgs struct {
	Criteria  []criterionArgs       `json:"criteria" jsonschema:"The whole list. It replaces the last one."`
	Questions []protocol.Assumption `json:"questions,omitzero" jsonschema:"At most three new questions for the user, each with the answer that you assume."`
}

type criterionArgs struct {
	ID    string          `json:"id" jsonschema:"c1, c2 and so on."`
	Text  string          `json:"text" jsonschema:"One thing that must be true, as the team and the user will read it."`
	Proof *protocol.Proof `json:"proof,omitzero" jsonschema:"run is a shell command that exits 0 if it is met; files maps paths from the project's folder to their text. Left out, a criterion with the same id and text keeps the proof that it has."`
	Keeps bool            `json:"keeps,omitzero" jsonschema:"True for behaviour that the base has already, and that must stay."`
}

type proveArgs struct {
	ID    string          `json:"id" jsonschema:"The criterion's id, or a new one."`
	Proof *protocol.Proof `json:"proof,omitzero" jsonschema:"run is a shell command that exits 0 if it is met; files maps paths from the project's folder to their text."`
	Why   string          `json:"why,omitzero" jsonschema:"Withdraws the criterion's failing proof, and says to the user what was wrong with it."`
	Text  string          `json:"text,omitzero" jsonschema:"For a new criterion: what must be true."`
	Keeps bool            `json:"keeps,omitzero" jsonschema:"For a criterion that has no proof yet: true if the base has this behaviour already."`
}

// proving makes a handler of one that runs proofs, which is slow and ends with the agent.
func proving[Args any](t *turn, handle tools.Handler[Args]) tools.Handler[Args] {
	return inTurn(t, func(_ context.Context, args Args) (string, error) {
		t.limits.acting.Store(true)
		defer t.limits.acting.Store(false)
		return handle(t.life, args)
	})
}

// criteriaTool has a list of criteria tried on the base, and gives it to keep. The turn goes on, so that a proof can be mended.
func (t *turn) criteriaTool(base protocol.Snapshot, current []protocol.Criterion, keep func(context.Context, protocol.Exam) (string, error)) tools.Tool {
	return tools.Define("criteria", "Set the criteria. AutoDev runs each new proof on the base, and shows you its output. Call it again to correct anything.",
		proving(t, func(ctx context.Context, args criteriaArgs) (string, error) {
			list, err := admitCriteria(args, current)
			if err != nil {
				return "", err
			}
			var trials []prompt.Trial
			var refused []string
			for i, given := range args.Criteria {
				if given.Proof == nil {
					continue
				}
				trial, err := t.tryOnBase(ctx, list[i], *given.Proof, base)
				if err != nil {
					return "", err
				}
				if trials = append(trials, trial); trial.Refusal == nil {
					list[i].Proofs = []protocol.ProofRecord{trial.ProofRecord}
				} else {
					refused = append(refused, trial.ID)
				}
			}
			current = list
			next, err := keep(ctx, protocol.Exam{Criteria: list, Questions: args.Questions})
			if err != nil {
				return "", err
			}
			reply := t.prompts.Trials(trials) + unprovedNote(list)
			if len(refused) > 0 {
				return "", fmt.Errorf("only the proof of %s. The criteria and the other proofs are kept. "+
					"Call criteria again with the whole list, and only the mended proofs.\n\n%s", strings.Join(refused, ", "), reply)
			}
			return reply + "\n" + next, nil
		}))
}

// unprovedNote names the criteria that have no proof, as one whose text has changed loses its own.
func unprovedNote(list []protocol.Criterion) string {
	var ids []string
	for _, c := range list {
		if !slices.ContainsFunc(c.Proofs, rules.Counts) {
			ids = append(ids, c.ID)
		}
	}
	if len(ids) == 0 {
		return ""
	}
	return fmt.Sprintf("\nLeft with no proof: %s.\n", strings.Join(ids, ", "))
}

// admitCriteria gives each criterion that is unchanged, and brings no proof, those that it has.
func admitCriteria(args criteriaArgs, current []protocol.Criterion) (list []protocol.Criterion, err error) {
	if len(args.Criteria) == 0 {
		return nil, errors.New("give at least one criterion")
	}
	for i, given := range args.Criteria {
		if list, err = rules.AddCriterion(list, given.ID, given.Text, given.Keeps); err != nil {
			return nil, err
		}
		c := &list[i]
		if given.Proof != nil {
			if err := rules.CheckProof(*given.Proof); err != nil {
				return nil, fmt.Errorf("the proof of %s is refused: %w", c.ID, err)
			}
		} else if old := rules.FindCriterion(current, c.ID); old != nil && old.Text == c.Text && len(old.Proofs) > 0 {
			c.Proofs, c.Keeps = old.Proofs, old.Keeps
		}
	}
	return list, rules.CheckQuestions(args.Questions)
}

// proveTool lets the audit or a review add a proof, or put another in the place of one that is wrong.
func (t *turn) proveTool(base protocol.Snapshot) tools.Tool {
	return tools.Define("prove", "Add a proof to a criterion, or mend or withdraw one that is wrong. AutoDev runs it on the base and on the result, and shows you both outputs.",
		proving(t, func(ctx context.Context, args proveArgs) (string, error) { return t.prove(ctx, args, base) }))
}

func (t *turn) prove(ctx context.Context, args proveArgs, base protocol.Snapshot) (reply string, err error) {
	list := t.state.CopyOfCriteria()
	if rules.FindCriterion(list, args.ID) == nil {
		if list, err = rules.AddCriterion(list, args.ID, args.Text, args.Keeps); err != nil {
			return "", err
		}
	}
	c := rules.FindCriterion(list, args.ID)
	c.Keeps = c.Keeps || args.Keeps && len(c.Proofs) == 0
	for i, record := range c.Proofs {
		if why := strings.TrimSpace(args.Why); why != "" && rules.Mendable(record) {
			c.Proofs[i].Withdrawn, reply = why, "Its earlier proof is withdrawn.\n"
		}
	}
	if args.Proof == nil && reply == "" {
		return "", errors.New("give a proof. To withdraw one, give why; it must be your own, have failed at two dones, or have been refused by the sandbox")
	}
	if args.Proof != nil {
		trial, err := t.tryOnBoth(ctx, *c, *args.Proof, base)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(c.Proofs, rules.Fails) {
			reply += "Its earlier proof still counts, and fails.\n"
		}
		c.Proofs = append(c.Proofs, trial.ProofRecord)
		reply += t.prompts.Trials([]prompt.Trial{trial})
	}
	return reply, t.must(t.ledger.Record(protocol.Entry{Criteria: &protocol.Criteria{List: list}}))
}

func (t *turn) tryOnBoth(ctx context.Context, c protocol.Criterion, proof protocol.Proof, base protocol.Snapshot) (trial prompt.Trial, err error) {
	if err := rules.CheckProof(proof); err != nil {
		return trial, fmt.Errorf("the proof is refused: %w", err)
	}
	if trial, err = t.tryOnBase(ctx, c, proof, base); err != nil {
		return trial, err
	} else if trial.Refusal != nil {
		return trial, errors.New(t.prompts.Trials([]prompt.Trial{trial}))
	}
	files, err := t.judged(ctx)
	if err == nil {
		err = t.tryOnResult(ctx, c.ID, &trial.ProofRecord, files)
	}
	return trial, err
}

// standInForExaminer stores the criteria that an audit has written, and runs their proofs on the result.
func (t *turn) standInForExaminer(ctx context.Context, exam protocol.Exam) (string, error) {
	exam.Instructions, exam.Spent = t.instructions(), t.state.Exam.Spent
	if err := t.must(t.recordExam(exam)); err != nil {
		return "", err
	}
	err := t.runProofs(ctx)
	return t.prompts.Criteria(t.state.Criteria), err
}
