package config

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hbollon/go-edlib"

	"autodev/sidecar/internal/words"
)

// MaxProblems bounds the report on a file that is not what it should be at all.
const MaxProblems = 20

// Problem is a fault in one of the user's files.
type Problem struct {
	// File starts from the project's folder: ".autodev/config.json".
	File string
	// Line and Column count from 1, the column in characters. Zero is unknown.
	Line, Column int
	// Message says what is wrong and the likely fix.
	Message string
	// Doubtful marks what may be no fault after all.
	Doubtful bool
}

// Error is one line, and safe to print whatever the file held or was named.
func (p *Problem) Error() string {
	place := p.File
	if p.Line > 0 {
		place += ":" + strconv.Itoa(p.Line)
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, place+": "+p.Message)
}

// Problems lists every Problem that err is, wraps or joins.
func Problems(err error) []*Problem {
	switch err := err.(type) { //nolint:errorlint // This is the walk that errors.As would stop early.
	case *Problem:
		return []*Problem{err}
	case interface{ Unwrap() error }:
		return Problems(err.Unwrap())
	case interface{ Unwrap() []error }:
		var all []*Problem
		for _, each := range err.Unwrap() {
			all = append(all, Problems(each)...)
		}
		return all
	}
	return nil
}

// Problemf describes a fault on a line of a file; line 0 is the whole file.
func Problemf(file string, line int, format string, args ...any) *Problem {
	return &Problem{File: file, Line: line, Message: fmt.Sprintf(format, args...)}
}

// unknown says that word is none of the known ones, and which was likely meant.
func unknown(what, word string, known []string) string {
	if near := nearest(word, known); near != "" {
		return fmt.Sprintf("unknown %s %.60q (did you mean %q?)", what, word, near)
	}
	return fmt.Sprintf("unknown %s %.60q (use %s)", what, word, words.Series(known, "or"))
}

// nearest returns the known word that word is a slip for, if any.
func nearest(word string, known []string) string {
	length := utf8.RuneCountInString(word)
	best, bound := "", min(max(length/3, 1)+1, 5)
	for _, candidate := range known {
		if length > len(candidate)+bound {
			continue
		}
		if edits := edlib.OSADamerauLevenshteinDistance(strings.ToLower(word), strings.ToLower(candidate)); edits < bound {
			best, bound = candidate, edits
		}
	}
	return best
}
