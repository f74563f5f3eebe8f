package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
)

// classOf reads a class by its number or its name.
func classOf(typed string) (protocol.Class, error) {
	word, _, _ := strings.Cut(address(typed), " ")
	var known []string
	for i, name := range []string{"authority", "consent", "ambiguity", "quality", "damage", "terms", "capacity"} {
		class := fmt.Sprint("C", i+1)
		if word == name || strings.EqualFold(word, class) {
			return protocol.Class(class), nil
		}
		known = append(known, class+" "+name)
	}
	return "", fmt.Errorf("name its class (%s); if none fits, it is yours to decide: record your choice with decide", list(known))
}

func (s *State) admitDecide(a *protocol.Act) error {
	d := a.Decide
	blank := func(text string) bool { return strings.TrimSpace(text) == "" }
	if len(d.Options) == 0 || blank(d.Choice) || blank(d.Why) || blank(d.Reverse) {
		return errors.New("a decision needs all of options, choice, why, and reverse (how to undo it)")
	}
	return rules.CheckText(strings.Join(d.Options, "\n") + d.Choice + d.Why + d.Reverse)
}

func (s *State) applyDecide(a protocol.Act) {
	s.Decisions = append(s.Decisions, protocol.MadeDecision{From: a.From, TS: a.TS, Decision: *a.Decide})
}

// Escalations are those that wait for the user, oldest first.
func (s *State) Escalations() []protocol.OpenEscalation {
	// A dropped task's escalations are hidden but kept, so that the lead cannot avoid them by planning it again.
	return where(s.escalations, func(e protocol.OpenEscalation) bool { return e.Task == "" || s.byID[e.Task].Live() })
}

// parkedBy is the escalation that parks a task; nil if none does.
func (s *State) parkedBy(task string) *protocol.OpenEscalation {
	if i := slices.IndexFunc(s.escalations, func(e protocol.OpenEscalation) bool { return e.Task == task }); i >= 0 {
		return &s.escalations[i]
	}
	return nil
}

func (s *State) admitEscalate(a *protocol.Act) (err error) {
	e := *a.Escalate
	a.Escalate = &e
	if e.Action != "" {
		e.Class, e.Text = protocol.ClassAuthority, cmp.Or(e.Text, e.Action)
	}
	if e.Class, err = classOf(string(e.Class)); err != nil {
		return err
	}
	if e.Options, err = rules.AdmitOptions(e.Options); err != nil {
		return err
	}
	if s.byID[a.From] != nil {
		e.Task = a.From
	}
	if e.Task != "" {
		t, err := s.named(e.Task)
		if err != nil {
			return err
		}
		if e.Task = t.ID; !t.Live() || t.phase == pulled || s.underWay(t) {
			return fmt.Errorf("%s is %s, so it cannot be parked", t.ID, s.stateOf(t))
		}
	}
	for _, old := range s.escalations {
		if old.Task == e.Task && old.Action == e.Action && old.Class == e.Class && (old.From == a.From || e.Task != "") {
			return fmt.Errorf("the user has been asked already, as %s (%s); post wait, and their answer wakes you", old.ID, words.Line(old.Text))
		}
	}
	if isShortage(protocol.OpenEscalation{From: a.From, Escalation: e}) && s.Status(a.TS.Time).Cause != protocol.CauseCapacity {
		return errors.New("the swarm is no longer short of accounts")
	}
	return rules.CheckText(e.Text + e.Action)
}

func (s *State) applyEscalate(a protocol.Act) { s.escalate(a.From, *a.Escalate) }

func (s *State) escalate(from string, e protocol.Escalation) {
	s.escalated++
	id := fmt.Sprint("e", s.escalated)
	s.escalations = append(s.escalations, protocol.OpenEscalation{ID: id, From: from, TS: s.TS, Escalation: e})
	s.mark(protocol.MarkEscalation, e.Task, "%s %s: %s", id, e.Class, words.Line(cmp.Or(e.Action, e.Text)))
	if e.Task != "" && from != protocol.Lead {
		s.mention(protocol.Lead, fmt.Sprintf("%s is parked until the user answers %s (%s): %q", e.Task, id, e.Class, words.Line(e.Text)))
	}
}

// isShortage reports whether an escalation is AutoDev's request for another account, which parks no task and goes away by itself.
func isShortage(e protocol.OpenEscalation) bool {
	return e.From == protocol.System && e.Task == "" && e.Class == protocol.ClassCapacity
}

const shortageRemedy = "autodev capacity"

// Remedy is the command with which the user takes an escalation up.
func Remedy(e protocol.OpenEscalation) string {
	switch {
	case isShortage(e):
		return shortageRemedy
	case e.Action != "":
		return "autodev approve " + e.ID
	}
	return "autodev answer " + e.ID + " TEXT"
}

func (s *State) withdrawShortage() { s.escalations = slices.DeleteFunc(s.escalations, isShortage) }

func (s *State) escalation(typed string) (protocol.OpenEscalation, error) {
	var ids []string
	for _, e := range s.Escalations() {
		if e.ID == address(typed) {
			return e, nil
		}
		ids = append(ids, e.ID)
	}
	return protocol.OpenEscalation{}, fmt.Errorf("no escalation %q is open%s", words.Line(typed), naming("; the open ones are", ids))
}

func (s *State) admitAnswer(a *protocol.Act) error {
	e, err := s.escalation(a.Answer.ID)
	if err == nil && e.Action != "" {
		return fmt.Errorf("%[1]s is a gate; answer it with `autodev approve %[1]s` or `autodev deny %[1]s`", e.ID)
	}
	return cmp.Or(err, rules.CheckText(a.Answer.Text))
}

func (s *State) applyAnswer(a protocol.Act) {
	e, _ := s.escalation(a.Answer.ID)
	s.Corrections = append(s.Corrections, protocol.Correction{Kind: protocol.CorrectionAnswer, About: e.Text, Text: a.Answer.Text})
	s.settle(e, a.Answer.Text, nil)
}

func (s *State) applyCorrection(a protocol.Act) { s.Corrections = append(s.Corrections, *a.Correction) }

// settle closes an escalation, and gives the user's words to its task and to the lead.
func (s *State) settle(e protocol.OpenEscalation, text string, ruling *protocol.Ruling) {
	s.escalations = slices.DeleteFunc(s.escalations, func(other protocol.OpenEscalation) bool { return other.ID == e.ID })
	s.mark(protocol.MarkAnswer, e.Task, "%s: %s", e.ID, words.Line(text))
	answer := protocol.Message{Kind: protocol.MessageAnswer, From: protocol.User, Letter: protocol.Letter{Text: text}, Ref: e.ID, Ruling: ruling, Wakes: true}
	t := s.byID[e.Task]
	if t != nil && t.phase <= blocked {
		if t.SentBack >= s.Team.Config.MaxAcceptChecks && e.From == protocol.System {
			t.SentBack = 0
		}
		answer.To = t.ID
		s.send(answer)
	}
	answer.To, answer.Wakes = protocol.Lead, t == nil || t.phase == done || e.From == protocol.Lead && t.phase != queued
	s.send(answer)
}

// actionKey ignores the spacing of a command.
func actionKey(action string) string { return strings.Join(strings.Fields(action), " ") }

// Denied returns the ruling that denied an action, if it stands.
func (s *State) Denied(action string) (protocol.Ruling, bool) {
	ruling, ruled := s.rulings[actionKey(action)]
	return ruling, ruled && !ruling.Approved
}

// Denials lists the actions that stay denied.
func (s *State) Denials() []string {
	var actions []string
	for _, ruling := range s.rulings {
		if !ruling.Approved {
			actions = append(actions, ruling.Action)
		}
	}
	slices.Sort(actions)
	return actions
}

// Granted is what the user has opened the sandbox to, on any thread.
func (s *State) Granted() (all protocol.Sandbox) {
	for _, key := range slices.Sorted(maps.Keys(s.rulings)) {
		granted, _ := rules.Granted(s.rulings[key].Action, s.rulings[key].Verdict)
		all = all.Plus(granted)
	}
	return all
}

// ApprovedForRun reports whether the user approved an action for the rest of the run.
func (s *State) ApprovedForRun(action string) bool {
	ruling := s.rulings[actionKey(action)]
	return ruling.Approved && ruling.ForRun
}

func (s *State) admitRuling(a *protocol.Act) error {
	ruling := *a.Ruling
	a.Ruling = &ruling
	if a.From == protocol.User {
		ruling.By = protocol.User
	} else if ruling.By == protocol.User || ruling.Escalation != "" {
		return errors.New("only the user answers a gate that was put to them")
	}
	if ruling.Escalation != "" {
		e, err := s.escalation(ruling.Escalation)
		if err != nil {
			return err
		}
		if e.Action == "" {
			return fmt.Errorf("%[1]s is a question; answer it with `autodev answer %[1]s TEXT`", e.ID)
		}
		ruling.Escalation, ruling.Action, ruling.Gate, ruling.Credentials = e.ID, e.Action, e.Gate, e.Credentials
	}
	if _, denied := s.Denied(ruling.Action); denied && ruling.Approved && a.From != protocol.User {
		return errors.New("that was denied, and only the user can approve it now")
	}
	return rules.CheckText(ruling.Action)
}

func (s *State) applyRuling(a protocol.Act) {
	ruling := *a.Ruling
	e, _ := s.escalation(ruling.Escalation) // it may close none
	if len(e.Unproved) > 0 {
		s.ruleOnUnproved(e, ruling.Approved)
	} else if !ruling.Approved || !s.ApprovedForRun(ruling.Action) {
		s.rulings[actionKey(ruling.Action)] = ruling
	}
	if !ruling.Approved {
		s.refuseMerges()
	} else if ruling.By == protocol.User {
		s.Allowed = append(s.Allowed, protocol.CredentialIDs(ruling.Credentials)...)
	}
	if ruling.Escalation == "" {
		return
	}
	text := "Denied: " + ruling.Action
	if ruling.Approved {
		text = "Approved: " + ruling.Action
	}
	if ruling.Reason != "" {
		text += "\n\nReason: " + ruling.Reason
		s.Corrections = append(s.Corrections, rules.Reasoned(ruling.Verdict, ruling.Action))
	}
	s.settle(e, text, &ruling)
}
