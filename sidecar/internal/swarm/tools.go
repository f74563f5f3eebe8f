package swarm

import (
	"context"
	"errors"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/engine/gate"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/swarm/plan"
)

type planArgs struct {
	Tasks []taskArgs `json:"tasks" jsonschema:"The whole plan. A task that is left out, and has not merged, is dropped."`
}

type taskArgs struct {
	ID        string      `json:"id" jsonschema:"Short, in lower case, as in parser. It is also the lane's address."`
	Brief     string      `json:"brief" jsonschema:"All that a lane needs to do the task alone."`
	Criteria  []string    `json:"criteria,omitzero" jsonschema:"What must hold for it to be done, edge cases included."`
	DependsOn []string    `json:"dependsOn,omitzero" jsonschema:"The ids of the tasks that must merge before it starts."`
	Repo      string      `json:"repo,omitzero" jsonschema:"Another confirmed repository to work in."`
	Checks    []checkArgs `json:"checks,omitzero" jsonschema:"Commands that must pass, beside the user's."`
	Long      bool        `json:"long,omitzero" jsonschema:"True for a task of hours, so that it gets an account with room."`
	Hold      bool        `json:"hold,omitzero" jsonschema:"True to keep it from merging until you call merge. Otherwise it is queued as soon as it is done."`
}

type checkArgs struct {
	Name       string  `json:"name,omitzero"`
	Run        string  `json:"run" jsonschema:"A shell command that exits 0 and prints something."`
	Expect     string  `json:"expect,omitzero" jsonschema:"A regular expression that its output must match."`
	Quiet      bool    `json:"quiet,omitzero" jsonschema:"True if it may pass with no output."`
	TimeoutMin float64 `json:"timeoutMin,omitzero"`
	Plant      string  `json:"plant,omitzero" jsonschema:"A patch, as git diff prints, that should make it fail on the finished work."`
}

type mergeArgs struct {
	Task string `json:"task" jsonschema:"The id of a held task that has reported done."`
}

type reportArgs struct {
	Text string `json:"text" jsonschema:"One of: plan ready (then your plan); PR open URL; blocked CLASS what you need."`
}

type noticeArgs struct {
	Text    string   `json:"text" jsonschema:"What the user should know."`
	Options []string `json:"options,omitzero" jsonschema:"If it asks something: up to three likely answers, of at most 60 characters each. The user gets them as buttons."`
}

type notifyArgs struct {
	To   string `json:"to" jsonschema:"lead, or a task's id."`
	Text string `json:"text"`
}

type askArgs struct {
	To         string `json:"to" jsonschema:"lead, or a task's id."`
	Text       string `json:"text" jsonschema:"The question."`
	Assumption string `json:"assumption" jsonschema:"What you go on with until the reply comes."`
}

type replyArgs struct {
	ID   string `json:"id" jsonschema:"The ask's id, as in a1."`
	Text string `json:"text"`
}

type decideArgs struct {
	Options []string `json:"options" jsonschema:"What you chose among."`
	Choice  string   `json:"choice"`
	Why     string   `json:"why"`
	Reverse string   `json:"reverse" jsonschema:"How to undo it."`
}

type escalateArgs struct {
	Class   string   `json:"class,omitzero" jsonschema:"C1 to C7. Without one, it is yours to decide."`
	Text    string   `json:"text" jsonschema:"The question, the options, and what you recommend."`
	Options []string `json:"options,omitzero" jsonschema:"Up to three likely answers, of at most 60 characters each. The user gets them as buttons."`
	Task    string   `json:"task,omitzero" jsonschema:"For the lead: the task that must wait for the answer, if any."`
}

// actTool is a tool that appends one act to the log.
func actTool[Args any](m *member, turn engine.Turn, name, description string, act func(Args) protocol.Act) tools.Tool {
	signature := m.signed(protocol.Act{}) // a turn keeps the term that it began in
	return tools.Define(name, description, func(ctx context.Context, args Args) (string, error) {
		a := act(args)
		a.From, a.Epoch, a.Attempt = signature.From, signature.Epoch, signature.Attempt
		if err := m.vet(ctx, turn, a); err != nil {
			return "", err
		}
		receipt, err := m.Try(a)
		if errors.Is(err, plan.ErrQueued) {
			return err.Error() + ".", nil
		}
		if err == nil && (a.Plan != nil || a.Merge != "") {
			err = turn.Worked()
		}
		return receipt, err
	})
}

// vet puts through the gates what an act would have AutoDev do.
func (m *member) vet(ctx context.Context, turn engine.Turn, act protocol.Act) error {
	if err := turn.Open(ctx); err != nil {
		return err
	}
	if act.Merge != "" {
		return m.mayMerge(act.Merge)
	}
	if act.Plan == nil {
		return nil
	}
	for _, task := range act.Plan.Tasks {
		for _, check := range task.Checks {
			if err := turn.Harmless(check.Run); err != nil {
				return fmt.Errorf("task %q: the check %q %w", task.ID, check.Run, err)
			}
		}
	}
	return nil
}

// mayMerge says why the user's config forbids a task's merge, if it does.
func (m *member) mayMerge(task string) error {
	if approved, by, decided := gate.Judge(m.Team().Config, m.Plan().MergeAction(task), ""); decided && !approved {
		return fmt.Errorf("the user forbids that with %s; do not look for another way", by)
	}
	return nil
}

func (m *member) sharedTools(turn engine.Turn) []tools.Tool {
	return []tools.Tool{
		actTool(m, turn, "notify", "Send the lead or a lane a message that needs no answer.", func(args notifyArgs) protocol.Act {
			return protocol.Act{Notify: &protocol.Letter{To: args.To, Text: args.Text}}
		}),
		actTool(m, turn, "ask", "Put a question to the lead or a lane. It does not block: the reply comes in a later turn.", func(args askArgs) protocol.Act {
			return protocol.Act{Ask: &protocol.Letter{To: args.To, Text: args.Text, Assumption: args.Assumption}}
		}),
		actTool(m, turn, "reply", "Answer an ask that was put to you.", func(args replyArgs) protocol.Act {
			return protocol.Act{Reply: new(protocol.Reply(args))}
		}),
		actTool(m, turn, "decide", "Record a choice that you made yourself, for the user to read later.", func(args decideArgs) protocol.Act {
			return protocol.Act{Decide: new(protocol.Decision(args))}
		}),
		actTool(m, turn, "escalate", "Put a critical question to the user. The task waits for the answer; other lanes go on.", func(args escalateArgs) protocol.Act {
			return protocol.Act{Escalate: &protocol.Escalation{Class: protocol.Class(args.Class), Text: args.Text, Options: args.Options, Task: args.Task}}
		}),
	}
}

func (l *lead) tools(turn engine.Turn) []tools.Tool {
	return append(l.sharedTools(turn),
		actTool(l.member, turn, "plan", "Write or revise the plan. AutoDev launches a lane for each task that is ready.", func(args planArgs) protocol.Act {
			return protocol.Act{Plan: args.plan()}
		}),
		actTool(l.member, turn, "merge", "Queue a finished task that is held; others are queued without you. AutoDev checks it on the merged result, has it reviewed, and lands it or sends it back.", func(args mergeArgs) protocol.Act {
			return protocol.Act{Merge: args.Task}
		}),
	)
}

func (l *lane) tools(turn engine.Turn) []tools.Tool {
	return append(l.sharedTools(turn),
		actTool(l.member, turn, "tell_user", "Leave the user a notice without stopping. For a login or a permission, use escalate.", func(args noticeArgs) protocol.Act {
			return protocol.Act{Notify: &protocol.Letter{To: protocol.Lead, Text: args.Text, ForUser: true, Options: args.Options}}
		}),
		actTool(l.member, turn, "report", "Tell the lead where your task stands. To finish, post done instead.", func(args reportArgs) protocol.Act {
			return protocol.Act{Report: args.Text}
		}),
	)
}

func (args planArgs) plan() *protocol.Plan {
	var p protocol.Plan
	for _, t := range args.Tasks {
		task := protocol.Task{ID: t.ID, Brief: t.Brief, Criteria: t.Criteria, DependsOn: t.DependsOn, Repo: t.Repo, Long: t.Long, Hold: t.Hold}
		for _, c := range t.Checks {
			check := protocol.Check{Name: c.Name, Run: c.Run, Expect: c.Expect, Quiet: c.Quiet, TimeoutMin: c.TimeoutMin}
			task.Checks = append(task.Checks, protocol.TaskCheck{Check: check, Plant: c.Plant})
		}
		p.Tasks = append(p.Tasks, task)
	}
	return &p
}
