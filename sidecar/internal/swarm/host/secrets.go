package host

import (
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/handoff"
)

// Secrets is a machine's environment. Its methods withhold, from what other
// machines may see, whatever an agent or a check has let slip. They change copies.
type Secrets []string

func (env Secrets) from(texts ...*string) {
	for _, text := range texts {
		*text = handoff.Withhold(*text, env)
	}
}

func (env Secrets) fromEach(texts *[]string) {
	*texts = slices.Clone(*texts)
	for i := range *texts {
		env.from(&(*texts)[i])
	}
}

// FromPost is the post as other machines may see it.
func (env Secrets) FromPost(post protocol.Post) protocol.Post {
	env.from(&post.Text, &post.Action)
	edit(&post.Notice, func(n *protocol.Notice) { env.from(&n.Text) })
	edit(&post.Answer, func(a *protocol.Answer) { env.from(&a.Text) })
	edit(&post.Verdict, func(v *protocol.Verdict) { env.from(&v.Reason) })
	return post
}

// fromAct leaves commands as they are, since they are run, or approved, word for word.
func (env Secrets) fromAct(act protocol.Act) protocol.Act {
	env.from(&act.Report)
	letter := func(l *protocol.Letter) { env.from(&l.Text, &l.Assumption) }
	edit(&act.Notify, letter)
	edit(&act.Ask, letter)
	edit(&act.Reply, func(r *protocol.Reply) { env.from(&r.Text) })
	edit(&act.Escalate, func(e *protocol.Escalation) { env.from(&e.Text) })
	edit(&act.Exit, func(e *protocol.LaneExit) { env.from(&e.Blocked) })
	edit(&act.MergeStep, func(s *protocol.MergeStep) { env.from(&s.Text) })
	edit(&act.LeadDown, func(d *protocol.LeadDown) { env.from(&d.Why) })
	edit(&act.Decide, func(d *protocol.Decision) {
		env.from(&d.Choice, &d.Why, &d.Reverse)
		env.fromEach(&d.Options)
	})
	edit(&act.Plan, func(p *protocol.Plan) {
		p.Tasks = slices.Clone(p.Tasks)
		for i := range p.Tasks {
			env.from(&p.Tasks[i].Brief)
			env.fromEach(&p.Tasks[i].Criteria)
		}
	})
	return act
}

// edit replaces a field that is set with a changed copy.
func edit[T any](field **T, change func(*T)) {
	if *field != nil {
		*field = new(**field)
		change(*field)
	}
}
