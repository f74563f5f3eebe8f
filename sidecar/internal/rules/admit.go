package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Draft is a post as an agent wrote it, and the arguments of its tool.
type Draft struct {
	Kind    protocol.Kind `json:"kind" jsonschema:"The move you are making."`
	Text    string        `json:"text" jsonschema:"Markdown. Whoever speaks next reads it whole. Put the point in the first line, which is all that others see until they open the post."`
	Handoff string        `json:"handoff,omitzero" jsonschema:"Who should speak next: a participant's name, or user to ask the user (with kind say)."`
	Action  string        `json:"action,omitzero" jsonschema:"For a gate: the exact command or deed to approve."`
	Options []string      `json:"options,omitzero" jsonschema:"For a question to the user: up to three likely answers, of at most 60 characters each. The user gets them as buttons."`
}

// ErrTurnOver refuses whatever comes after a turn's post.
var ErrTurnOver = errors.New("your turn is over; do nothing more")

var moves = []protocol.Kind{protocol.Say, protocol.WorkDone, protocol.Handoff, protocol.Wait, protocol.Gate, protocol.Done}

// InTurn returns ErrTurnOver unless a turn is open and has not posted.
func (s *State) InTurn() error {
	if s.Turn == nil || s.Turn.Posted {
		return ErrTurnOver
	}
	return nil
}

// inTurnAs is InTurn for what only one role may do.
func (s *State) inTurnAs(role protocol.Role) error {
	switch err := s.InTurn(); {
	case err != nil || s.Turn.Role == role:
		return err
	case role == protocol.RoleAudit:
		return errors.New("only an audit gives a verdict; end your turn with post")
	default:
		return errors.New("an audit only gives a verdict; end it with verdict")
	}
}

// Admit turns the open turn's draft into a post, or says why not. The caller
// adds what only it knows: the cursor, the snapshot and the credit.
func (s *State) Admit(team protocol.Team, draft Draft) (protocol.Post, error) {
	if err := s.inTurnAs(protocol.RoleParticipant); err != nil {
		return protocol.Post{}, err
	}
	if s.Turn.ForPacket {
		return protocol.Post{}, errors.New("this turn is only for your packet; end it with write_packet")
	}
	if !slices.Contains(moves, draft.Kind) {
		return protocol.Post{}, fmt.Errorf("unknown kind %q; use say, work_done, handoff, wait, gate or done", words.Line(string(draft.Kind)))
	}
	if err := errors.Join(CheckText(draft.Text), checkSize("action", draft.Action)); err != nil {
		return protocol.Post{}, err
	}
	post := protocol.Post{
		From: s.Turn.Name, Kind: draft.Kind, Text: draft.Text,
		Handoff:    protocol.Nominee(Resolve(team, draft.Handoff)),
		LastChance: s.LastChance(team.Config),
	}
	if post.Handoff == protocol.User && post.Kind != protocol.Say {
		if post.Kind != protocol.Gate && post.Kind != protocol.Done {
			return protocol.Post{}, fmt.Errorf(`only a say can go to the user; post %s without handoff "user" (tell_user informs them without stopping), or post say to ask and wait`, post.Kind)
		}
		post.Handoff = "" // these reach the user anyway
	}
	if len(draft.Options) > 0 && !post.AsksUser() {
		return protocol.Post{}, errors.New(`options are for a question to the user; post say with handoff "user", or leave them out`)
	}
	var err error
	if post.Options, err = AdmitOptions(draft.Options); err != nil {
		return protocol.Post{}, err
	}
	if q := s.Question; q != nil && q.From != post.From && post.AsksUser() {
		return protocol.Post{}, fmt.Errorf(`%s's question %s is still open, so the run stops for the user anyway; post yours without handoff "user", and they will read it`,
			q.From, protocol.QuestionID(q.Seq))
	}
	if post.Kind == protocol.Gate {
		if s.Gate != nil && s.Gate.From != post.From {
			return protocol.Post{}, fmt.Errorf("%s's gate %s is still open; post yours once it has a verdict", s.Gate.From, s.Gate.ID())
		}
		post.Action = cmp.Or(strings.TrimSpace(draft.Action), strings.TrimSpace(draft.Text))
	}
	if post.LastChance && s.Question == nil { // With one open, the team has asked already.
		return post, admitLastChance(team, post)
	}
	return post, nil
}

// Resolve reads a name as people and models type it. An unknown one comes back tidied.
func Resolve(team protocol.Team, typed string) string {
	name := strings.TrimPrefix(words.Line(typed), "@")
	if strings.EqualFold(name, protocol.User) {
		return protocol.User
	}
	for _, p := range team.Participants {
		if strings.EqualFold(p.Name, name) {
			return p.Name
		}
	}
	return name
}

// LastChance reports whether the team has talked so long that this turn must
// end in work or a question.
func (s *State) LastChance(config protocol.Config) bool { return s.Talk >= config.MaxTalkTurns }

func admitLastChance(team protocol.Team, post protocol.Post) error {
	author, _ := team.Participant(post.From)
	next, _ := team.Participant(string(post.Handoff))
	switch {
	case post.Kind == protocol.WorkDone || post.AsksUser():
		return nil
	case author.Writes:
		return errors.New(`too many turns have passed without work; change the repository and post work_done, or post say with handoff "user"`)
	case post.Kind == protocol.Handoff && next.Writes:
		return nil
	default:
		return errors.New(`too many turns have passed without work; post handoff to a participant who writes, or say with handoff "user"`)
	}
}

// CheckText refuses what cannot be the text of a post.
func CheckText(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("the text is empty")
	}
	return checkSize("text", text)
}

func checkSize(field, text string) error {
	if len(text) > protocol.MaxPostBytes {
		return fmt.Errorf("the %s is %d bytes, over the limit of %s; put long material in a file and name the file",
			field, len(text), words.Size(protocol.MaxPostBytes))
	}
	return nil
}

// A phone's notification has room for this many buttons, of about this length.
const (
	maxOptions  = 3
	optionChars = 60
)

// AdmitOptions tidies the answers that a question offers, or says why they cannot be buttons.
// The one that is chosen becomes the user's own words, so all of it must be in sight.
func AdmitOptions(offered []string) (options []string, err error) {
	if len(offered) > maxOptions {
		return nil, fmt.Errorf("there are %d options, over the limit of %d; keep the likeliest, as the user can always type another answer", len(offered), maxOptions)
	}
	for i, option := range offered {
		option = strings.TrimSpace(option)
		switch chars := utf8.RuneCountInString(option); {
		case chars == 0:
			return nil, fmt.Errorf("option %d is empty", i+1)
		case chars > optionChars:
			return nil, fmt.Errorf("option %d has %d characters, over the limit of %d; explain it in the text, and only name it here", i+1, chars, optionChars)
		case words.OnOneLine(option) != option:
			return nil, fmt.Errorf("option %d has a line break or a hidden character; write it as one plain line", i+1)
		case slices.ContainsFunc(options, func(other string) bool { return strings.EqualFold(other, option) }):
			return nil, fmt.Errorf("option %d repeats another", i+1)
		}
		options = append(options, option)
	}
	return options, nil
}
