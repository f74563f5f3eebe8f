package rules

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/words"
)

const (
	maxCriterionChars = 1000
	maxQuestions      = 3
	maxProofBytes     = 256 << 10
)

var criterionID = text.Pattern(`^[\w.-]{1,40}$`)

// AddCriterion returns list with one more criterion, which has no proof yet.
func AddCriterion(list []protocol.Criterion, id, text string, keeps bool) ([]protocol.Criterion, error) {
	// It goes into a list in every brief, where a line break could begin a heading.
	id, text = strings.TrimSpace(id), words.Flat(text)
	switch {
	case len(list) >= protocol.MaxCriteria:
		return list, fmt.Errorf("there are at most %d criteria; join some", protocol.MaxCriteria)
	case !criterionID().MatchString(id):
		return list, fmt.Errorf("the id %q must be one short word, such as c1", words.Line(id))
	case FindCriterion(list, id) != nil:
		return list, fmt.Errorf("two criteria have the id %s", id)
	case text == "":
		return list, fmt.Errorf("%s is a new criterion, so it needs a text", id)
	case utf8.RuneCountInString(text) > maxCriterionChars:
		return list, fmt.Errorf("the text of %s is over %d characters; say one thing in each criterion", id, maxCriterionChars)
	}
	return append(list, protocol.Criterion{ID: id, Text: text, Keeps: keeps, State: protocol.CriterionOpen}), nil
}

// CheckQuestions refuses what cannot be put to the user, and tidies their options.
func CheckQuestions(questions []protocol.Assumption) error {
	if len(questions) > maxQuestions {
		return fmt.Errorf("ask at most %d questions, and decide the rest", maxQuestions)
	}
	for i, q := range questions {
		if CheckText(q.Text) != nil || CheckText(q.Assumed) != nil {
			return errors.New("each question needs a short text, and under assumed the answer that you take for granted")
		}
		var err error
		if questions[i].Options, err = AdmitOptions(q.Options); err != nil {
			return fmt.Errorf("question %d: %w", i+1, err)
		}
	}
	return nil
}

// CheckProof refuses a proof that cannot be laid over a copy and run.
func CheckProof(proof protocol.Proof) error {
	if strings.TrimSpace(proof.Run) == "" {
		return errors.New("it has no command under run")
	}
	size := len(proof.Run)
	for name, content := range proof.Files {
		inGit := slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return strings.EqualFold(part, ".git") })
		if !filepath.IsLocal(name) || path.Clean(name) == "." || inGit {
			return fmt.Errorf("the file %q must have a path from the project's folder, and outside .git", words.Line(name))
		}
		size += len(content)
	}
	if size > maxProofBytes {
		return fmt.Errorf("it is over %s; have it generate large inputs", words.Size(maxProofBytes))
	}
	return nil
}

// CheckBase refuses a proof whose outcome on the base shows that it proves nothing.
func CheckBase(c protocol.Criterion, base protocol.CheckResult) error {
	switch {
	case c.Keeps && !base.Passed:
		return errors.New("it fails on the base, where behaviour that is to be kept must pass")
	case !c.Keeps && base.Passed:
		return errors.New("it passes on the base, so it cannot tell whether the work was done; for behaviour that must stay, give a criterion with keeps")
	}
	return nil
}
