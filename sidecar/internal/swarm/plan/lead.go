package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// maxMissed is how many asks in a row the lead may let time out.
const maxMissed = 2

// inheritedDecisions is how many of the latest a new lead is told of.
const inheritedDecisions = 20

// Lead is who leads now.
type Lead struct {
	protocol.Seat
	// successor has been named; ordered means by the user, who wants a handover now.
	successor *protocol.Seat
	ordered   bool
	// down is why it cannot speak, other than a usage limit.
	down     string
	missed   int
	refusals refusals
}

// leadAccount is the lead's account. It is barred if it is not on offer.
func (s *State) leadAccount(now time.Time) accountOffer {
	return find(s.leadAccounts(now), accountOf(s.Lead.Seat))
}

// whyLeadCannotSpeak says why the lead cannot speak; empty if it can.
func (s *State) whyLeadCannotSpeak(now time.Time) string {
	switch offer := s.leadAccount(now); {
	case s.Host(s.Lead.Host) == nil:
		return "its machine was lost"
	case s.Lead.down != "":
		return s.Lead.down
	case offer.Bar == protocol.BarLogin:
		return fmt.Sprintf("its account %s is not logged in", s.Lead.Account)
	case offer.Bar != "":
		return fmt.Sprintf("its account %s is spent", s.Lead.Account)
	}
	return ""
}

// dueSuccession is the first claim, or the takeover, that is due.
func (s *State) dueSuccession(host string, now time.Time) *protocol.Succession {
	if s.Lead == nil {
		leader, _ := s.Team.Leader()
		if s.released {
			return nil
		}
		return &protocol.Succession{Kind: protocol.FirstClaim, To: protocol.Seat{Name: leader.Name, Host: host, Account: leader.AccountName(), Provider: leader.Provider}}
	}
	why := s.whyLeadCannotSpeak(now)
	if why == "" && s.Lead.missed >= maxMissed {
		why = "it let two asks time out"
	}
	if why == "" {
		return nil
	}
	if heir := s.heir(now); heir != nil {
		return &protocol.Succession{Kind: protocol.Takeover, To: *heir, Why: why}
	}
	return nil
}

// dueHandover is the handover that the lead should write its packet for.
func (s *State) dueHandover(now time.Time) *protocol.Succession {
	if named := s.Lead.successor; s.Lead.ordered && s.canLead(*named, s.leadAccounts(now)) {
		return &protocol.Succession{Kind: protocol.Handover, To: *named, Why: "the user asked for it"}
	}
	if deputy := s.deputy(now); deputy != nil && s.leadAccount(now).critical() {
		return &protocol.Succession{Kind: protocol.Handover, To: *deputy, Why: "its account is nearly spent (" + s.capacityLine(accountOf(s.Lead.Seat)) + ")"}
	}
	return nil
}

// dueSuccessor is who to name, once the lead's account is low.
func (s *State) dueSuccessor(now time.Time) *protocol.Seat {
	if s.Lead == nil || s.Lead.successor != nil || s.leadAccount(now).Level != protocol.LevelLow {
		return nil
	}
	return s.deputy(now)
}

func (s *State) admitLed(*protocol.Act) error {
	if s.Lead == nil {
		return errors.New("nobody leads now; `autodev start` claims the lead again")
	}
	return nil
}

func (s *State) admitSuccessor(a *protocol.Act) error {
	if err := s.admitLed(a); err != nil {
		return err
	}
	if a.From != protocol.User {
		if due := s.dueSuccessor(a.TS.Time); due == nil || *due != *a.Successor {
			return errors.New("naming that successor is no longer due")
		}
		return nil
	}
	var names []string
	all := s.leadAccounts(a.TS.Time)
	for _, seat := range s.seats(a.TS.Time) {
		offer := find(all, accountOf(seat))
		if !offer.usable() {
			continue
		}
		if address(seat.Name) == address(a.Successor.Name) {
			a.Successor = &seat
			return nil
		}
		if !offer.critical() {
			names = append(names, seat.Name)
		}
	}
	return fmt.Errorf("%q cannot take the lead now%s", words.Line(a.Successor.Name), cmp.Or(naming("; choose from", names), ", and nor can anyone else"))
}

func (s *State) applySuccessor(a protocol.Act) {
	s.Lead.successor, s.Lead.ordered = a.Successor, a.From == protocol.User
	s.failedLeads = slices.DeleteFunc(s.failedLeads, func(seat protocol.Seat) bool { return seat == *a.Successor })
	s.mention(protocol.Lead, a.Successor.Name+" is named as your successor.")
}

func (s *State) admitLeadDown(a *protocol.Act) error {
	if err := s.admitLed(a); err != nil {
		return err
	}
	if a.From == protocol.User && s.heir(a.TS.Time) == nil {
		return errors.New("nobody can take over now; add a participant, or an account to pool")
	}
	return nil
}

func (s *State) applyLeadDown(a protocol.Act) {
	if until := a.LeadDown.RefusedUntil; !until.IsZero() {
		s.Lead.refusals = s.refusedBy(s.Lead.refusals, accountOf(s.Lead.Seat), s.Lead.Provider, until)
		s.markRefused(accountOf(s.Lead.Seat), s.Speaker(s.Lead.Seat).Model, until)
		return
	}
	s.Lead.down = cmp.Or(a.LeadDown.Why, "it cannot speak")
	s.failedLeads = append(s.failedLeads, s.Lead.Seat)
}

func (s *State) admitSuccession(a *protocol.Act) error {
	next := a.Succession
	if a.From == protocol.Lead {
		// The packet is written, so it completes even if the lead's account has recovered.
		offer := find(s.leadAccounts(a.TS.Time), accountOf(next.To))
		if next.Kind != protocol.Handover || !offer.usable() || offer.Provider != next.To.Provider || next.To == s.Lead.Seat {
			return fmt.Errorf("the lead cannot be handed over to %s now", next.To.Name)
		}
		return nil
	}
	if due := s.dueSuccession(a.Host, a.TS.Time); due == nil || due.Kind != next.Kind || due.To != next.To || next.To.Host != a.Host {
		return fmt.Errorf("%s has no right to the lead now", next.To.Name)
	}
	return nil
}

func (s *State) applySuccession(a protocol.Act) {
	next, old := *a.Succession, s.Lead
	s.Epochs = append(s.Epochs, protocol.Epoch{Epoch: s.Epoch() + 1, Since: a.TS, Succession: next})
	s.Lead = &Lead{Seat: next.To}
	s.withdrawShortage()
	// The merged results live on the lead's machine.
	if old == nil || old.Host != next.To.Host {
		s.restartMerges()
	}
	if old == nil {
		s.mark(protocol.MarkEpoch, "", "%s claims the lead", next.To.Name)
		return
	}
	s.Lead.refusals = old.refusals
	for i := range s.Asks {
		if s.Asks[i].To == protocol.Lead {
			s.Asks[i].Expires = s.askExpiry()
		}
	}
	s.mark(protocol.MarkEpoch, "", "%s from %s to %s, because %s", next.Kind, old.Name, next.To.Name, next.Why).Packet = next.Packet
	s.tell(protocol.Lead, s.briefNewLead(old.Name, next))
	for _, t := range s.Running() {
		s.mention(t.ID, fmt.Sprintf("%s leads now, in epoch %d. Your task is unchanged, and the address is still lead.", next.To.Name, s.Epoch()))
	}
}

// briefNewLead is what a new lead is told.
func (s *State) briefNewLead(from string, next protocol.Succession) string {
	var text strings.Builder
	fmt.Fprintf(&text, "You lead now, in epoch %d, after a %s from %s because %s. ", s.Epoch(), next.Kind, from, next.Why)
	if next.Kind == protocol.Takeover {
		text.WriteString("What it intended next is missing; do not guess at it. ")
	}
	text.WriteString("Recheck every lane.\n")
	for _, lane := range s.Lanes() {
		fmt.Fprintf(&text, "\n- %s is %s: %q", lane.Task, lane.State, words.Line(lane.Brief))
	}
	for _, ask := range s.Asks {
		if ask.To == protocol.Lead {
			fmt.Fprintf(&text, "\n- %s waits for your reply to %s: %q", ask.From, ask.ID, words.Line(ask.Text))
		}
	}
	for _, d := range s.Decisions[max(0, len(s.Decisions)-inheritedDecisions):] {
		fmt.Fprintf(&text, "\n- %s decided %q, because %q", d.From, words.Line(d.Choice), words.Line(d.Why))
	}
	for _, action := range s.Denials() {
		fmt.Fprintf(&text, "\n- This stays denied: %q", words.Line(action))
	}
	return text.String()
}

func (s *State) applyAcceptance(a protocol.Act) { s.Epochs[len(s.Epochs)-1].Acceptance = a.Acceptance }

func (s *State) applyRelease(protocol.Act) {
	s.mark(protocol.MarkEpoch, "", "%s releases the lead", s.Lead.Name)
	s.Lead, s.released = nil, true
}
