package plan_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/swarm/plan"
)

var dawn = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// team has a lead on the account a, and its deputy on b.
func team() protocol.Team {
	return protocol.Team{Config: protocol.DefaultConfig(), Participants: []protocol.Participant{
		{Name: "boss", Provider: protocol.Claude, Account: "a", Lead: true},
		{Name: "second", Provider: protocol.Codex, Account: "b", Writes: true},
	}}
}

// account is Claude's if its name is a, c or e, and Codex's otherwise.
func account(name string, headroom float64) protocol.OfferedAccount {
	c := protocol.Capacity{Account: name, Provider: protocol.Codex, Level: protocol.LevelOK, Headroom: &headroom}
	if strings.Contains("ace", name) {
		c.Provider = protocol.Claude
	}
	if headroom <= 10 {
		c.Level = protocol.LevelCritical
	} else if headroom <= 25 {
		c.Level = protocol.LevelLow
	}
	c.Line = fmt.Sprintf("capacity=%s %g%% @%s", c.Level, headroom, name)
	return protocol.OfferedAccount{Capacity: c, Slots: 1}
}

// TestTranscripts plays the swarms in testdata. Whatever is due happens after each line.
//
//	config JSON  |  accounts NAME[=HEADROOM]...  |  after DURATION
//	FROM[#EPOCH]: FIELD [JSON]     an act; a lane that is told to stop then exits
//	stage STAGE[:TASK] OUTCOME [JSON]   a step of the first merge in hand, or of the one that ends in TASK
//	handover                       the lead has written its packet
//	times N LINE                   LINE, N times
//	each A,B LINE                  LINE, with each of those in place of %
//	? QUERY = VALUE                see query; a value that ends in "..." gives only the start
//	LINE !! TEXT                   LINE must be refused with TEXT
func TestTranscripts(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/swarms.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, transcript := range archive.Files {
		t.Run(transcript.Name, func(t *testing.T) {
			s := &script{now: dawn}
			for line := range strings.SplitSeq("config {}\n"+string(transcript.Data), "\n") {
				line, refusal, mustFail := strings.Cut(line, " !! ")
				err := s.play(line)
				if (err != nil) != mustFail || mustFail && !strings.Contains(err.Error(), refusal) {
					t.Fatalf("%s\nerror: %v", line, err)
				}
				if err := s.settle(); err != nil {
					t.Fatalf("after %s: %v", line, err)
				}
			}
		})
	}
}

type script struct {
	plan.State
	now time.Time
}

func (s *script) act(from string, act protocol.Act) error {
	from, epoch, _ := strings.Cut(from, "#")
	act.From, act.Host, act.TS, act.Epoch = from, "here", protocol.At(s.now), s.Epoch()
	_, _ = fmt.Sscan(epoch, &act.Epoch)
	if t := s.Task(from); t != nil {
		act.Attempt = t.Lane.Attempt
	}
	act, err := s.Admit(act)
	if err == nil {
		s.Apply(act)
	}
	return err
}

func (s *script) settle() error {
	if act, due := s.Due("here", s.now); due {
		if err := s.act(act.From, act); err != nil {
			return err
		}
		return s.settle()
	}
	for _, lane := range s.Work("here", s.now).Lanes {
		if lane.Stop {
			return cmp.Or(s.act(lane.Task.ID, protocol.Act{Exit: &protocol.LaneExit{}}), s.settle())
		}
	}
	return nil
}

func (s *script) play(line string) error {
	word, rest, _ := strings.Cut(line, " ")
	switch word {
	case "":
		return nil
	case "config":
		confirmed := team()
		return cmp.Or(json.Unmarshal([]byte(rest), &confirmed.Config), s.act(protocol.User, protocol.Act{Team: &confirmed}))
	case "accounts":
		var offer protocol.Offer
		for field := range strings.FieldsSeq(rest) {
			headroom := 90.0
			_, _ = fmt.Sscanf(field[1:], "=%g", &headroom)
			offer.Accounts = append(offer.Accounts, account(field[:1], headroom))
		}
		return s.act(protocol.System, protocol.Act{Offer: &offer})
	case "after":
		passed, err := time.ParseDuration(rest)
		s.now = s.now.Add(passed)
		return err
	case "times":
		count, repeated, _ := strings.Cut(rest, " ")
		n, err := strconv.Atoi(count)
		for ; n > 0 && err == nil; n-- {
			err = s.play(repeated)
		}
		return err
	case "each":
		tasks, repeated, _ := strings.Cut(rest, " ")
		for task := range strings.SplitSeq(tasks, ",") {
			if err := cmp.Or(s.play(strings.ReplaceAll(repeated, "%", task)), s.settle()); err != nil {
				return err
			}
		}
		return nil
	case "handover":
		next := s.Work("here", s.now).Handover
		if next == nil {
			return errors.New("no handover is due")
		}
		next.Packet = "lead.json"
		return s.act(protocol.Lead, protocol.Act{Succession: next})
	case "stage":
		return s.stage(append(strings.SplitN(rest, " ", 3), "{}"))
	case "?":
		query, want, _ := strings.Cut(rest, " = ")
		got := s.query(query)
		if start, open := strings.CutSuffix(want, "..."); got != want && (!open || !strings.HasPrefix(got, start)) {
			return fmt.Errorf("got %s", got)
		}
		return nil
	}
	field, value, _ := strings.Cut(rest, " ")
	var act protocol.Act
	if err := json.Unmarshal(fmt.Appendf(nil, "{%q: %s}", field, cmp.Or(value, "true")), &act); err != nil {
		return err
	}
	return s.act(strings.TrimSuffix(word, ":"), act)
}

func (s *script) stage(words []string) error {
	stage, task, _ := strings.Cut(words[0], ":")
	for _, m := range s.Merges() {
		if task == "" || task == m.Task {
			base := cmp.Or(m.Onto, "base")
			step := protocol.MergeStep{Try: m.Try, Stage: protocol.MergeStage(stage), Outcome: protocol.StageOutcome(words[1]), Base: base, Result: base + "+" + m.Task, Reviewer: protocol.Codex}
			return cmp.Or(json.Unmarshal([]byte(words[2]), &step), s.act(protocol.Lead, protocol.Act{MergeStep: &step}))
		}
	}
	return errors.New("no such merge is in hand")
}

func (s *script) query(query string) string {
	var parts []string
	switch what, who, _ := strings.Cut(query, " "); what {
	case "lanes":
		for _, lane := range s.Lanes() {
			if lane.State == protocol.TaskRunning {
				lane.State = protocol.TaskState("@" + lane.Account)
			}
			parts = append(parts, lane.Task+" "+string(lane.State))
		}
	case "detail":
		for _, lane := range s.Lanes() {
			if lane.Task == who {
				return lane.Detail
			}
		}
	case "lead":
		record := s.Record(s.now)
		return fmt.Sprint(record.Lead, " ", record.Epoch)
	case "status":
		standing := s.Status(s.now)
		return fmt.Sprintf("%s: %s", standing.Status, standing.Reason)
	case "wakes":
		return fmt.Sprint(s.Wakes(who))
	case "mail":
		for _, m := range s.Mail(who) {
			parts = append(parts, strings.ReplaceAll(plan.Render(m), "\n", "|"))
		}
	case "succession":
		for _, seat := range s.Succession(s.now) {
			parts = append(parts, seat.Name)
		}
	case "successors":
		parts = s.Successors(who, s.now)
	case "decisions":
		for _, d := range s.Record(s.now).Decisions {
			parts = append(parts, d.From+" "+d.Choice)
		}
	case "timeline":
		for _, mark := range s.Timeline {
			parts = append(parts, strings.Join(strings.Fields(fmt.Sprintln(mark.Epoch, mark.Kind, mark.Task, mark.Packet)), " "))
		}
	case "moved":
		if moved := s.Task(who).Lane.Moved; moved != nil {
			return fmt.Sprintf("%s to %s, %s", moved.From.Account, moved.To.Account, moved.Reason)
		}
		return "no"
	case "merges":
		for _, m := range s.Merges() {
			parts = append(parts, string(m.Stage)+" "+strings.Join(m.Tasks, "+"))
		}
	case "checks":
		for _, check := range s.Merges()[0].Added[who] {
			parts = append(parts, check.Name)
		}
	}
	return strings.Join(parts, ", ")
}
