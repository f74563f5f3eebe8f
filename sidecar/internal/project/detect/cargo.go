package detect

import (
	"autodev/sidecar/internal/text"
)

// rustTest matches a test's attribute, or an example in a doc comment.
var rustTest = text.Pattern("#\\[[\\w:]*test\\b|//[/!] *```")

func (t tree) cargoTests() guess {
	if !t.has("Cargo.toml") {
		return guess{}
	}
	return guess{"rust", "cargo test --workspace", expectPassed, t.anySays(t.named("*.rs"), rustTest())}
}
