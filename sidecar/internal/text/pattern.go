package text

import (
	"regexp"
	"sync"
)

// Pattern compiles an expression when it is first used, and so not at the start of every command.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
