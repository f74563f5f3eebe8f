// Package gate decides what the user's settings say of an irreversible action.
// It is pure: it reads shell, and never runs it or looks at the disk.
package gate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Judge applies gateAutoDeny, gateAutoApprove and gateMode, in that order, to a
// declared gate. With no action, the text is the action. If the gate is not
// decided the user must answer it; otherwise by names the setting that did.
func Judge(cfg protocol.Config, action, text string) (approved bool, by string, decided bool) {
	if strings.TrimSpace(action) == "" {
		action = text
	}
	commands := commandsIn(action)
	if pattern, ok := denyingPattern(cfg.GateAutoDeny, commands, action, text); ok {
		return false, fmt.Sprintf("gateAutoDeny %q", pattern), true
	}
	if patterns := approvingPatterns(cfg.GateAutoApprove, commands, action); len(patterns) > 0 {
		return true, "gateAutoApprove " + strings.Join(patterns, ", "), true
	}
	by, auto := Mode(cfg)
	return auto, by, auto
}

// Mode reports whether gateMode approves what no pattern has decided.
func Mode(cfg protocol.Config) (by string, approves bool) {
	if cfg.GateMode != protocol.GateModeAuto {
		return "", false
	}
	return fmt.Sprintf("gateMode %q", cfg.GateMode), true
}

// denyingPattern looks at the commands too, so that quoting a word does not hide it.
func denyingPattern(patterns []string, commands []command, action, text string) (string, bool) {
	subjects := []string{fold(action), fold(text)}
	for _, c := range commands {
		subjects = append(subjects, c.spellings...)
	}
	for _, pattern := range patterns {
		anywhere := "*" + fold(pattern) + "*"
		// The added space lets "npm publish *" deny a bare "npm publish".
		if fold(pattern) != "" && slices.ContainsFunc(subjects, func(s string) bool { return matches(anywhere, s+" ") }) {
			return pattern, true
		}
	}
	return "", false
}

// approvingPatterns returns, quoted, the patterns that between them cover every command, or none.
func approvingPatterns(patterns []string, commands []command, action string) []string {
	var approvals []approval
	for _, pattern := range patterns {
		a := newApproval(pattern)
		spellsOutAction := a.text != "" && !strings.Contains(pattern, "*") && pattern == strings.TrimSpace(action)
		if a.text == "*" || spellsOutAction {
			return []string{strconv.Quote(pattern)}
		}
		approvals = append(approvals, a)
	}
	var used []string
	for _, c := range commands {
		i := slices.IndexFunc(approvals, func(a approval) bool { return a.covers(c) })
		if i < 0 {
			return nil
		}
		if name := strconv.Quote(patterns[i]); !slices.Contains(used, name) {
			used = append(used, name)
		}
	}
	return used
}

// approval is one pattern of gateAutoApprove.
type approval struct {
	text string
	// redirected is the pattern read as shell, if it is one command with redirections.
	redirected command
}

func newApproval(pattern string) approval {
	a := approval{text: fold(pattern)}
	if !strings.ContainsAny(pattern, "<>") {
		return a
	}
	if commands := commandsIn(pattern); len(commands) == 1 {
		a.redirected = commands[0]
	}
	return a
}

// covers never lets a star stand for a redirection: the pattern must have each of its own.
func (a approval) covers(c command) bool {
	if len(c.redirections) == 0 && c.matches(a.text) {
		return true
	}
	return slices.EqualFunc(a.redirected.redirections, c.redirections, matches) &&
		slices.ContainsFunc(a.redirected.spellings, c.matches)
}

func (c command) matches(pattern string) bool {
	return slices.ContainsFunc(c.spellings, func(spelling string) bool { return matches(pattern, spelling) })
}

// fold removes the differences that patterns ignore: case, spacing and how accents are encoded.
func fold(text string) string {
	return words.Flat(norm.NFC.String(strings.ToLower(text)))
}

// matches reports whether pattern, in which * stands for anything, matches all of text.
func matches(pattern, text string) bool {
	first, pattern, starred := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, first)
	if !ok || !starred {
		return ok && text == ""
	}
	for {
		piece, rest, starred := strings.Cut(pattern, "*")
		if !starred {
			return strings.HasSuffix(text, piece)
		}
		if _, text, ok = strings.Cut(text, piece); !ok {
			return false
		}
		pattern = rest
	}
}
