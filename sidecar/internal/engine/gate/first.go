package gate

import (
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Program is the program that an action starts with, to tell a command from a
// sentence. It is empty if the action begins as only a command could.
func Program(action string) string {
	first := append(strings.Fields(action), "")[0]
	builtIn := slices.Contains(strings.Fields("cd export set unset . source exec eval umask command : test"), first)
	if builtIn || syntax.IsKeyword(first) || strings.ContainsAny(first, "=$(\"'`~;&|<>#\\") || runtime.GOOS == "windows" {
		return ""
	}
	return first
}
