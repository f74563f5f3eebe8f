package protocol

// Hook is a repository's pre-commit hook, as the user had it. Work is judged by
// these files, whatever agents have made of them since.
type Hook struct {
	// Path starts at the top of the repository. It is absolute for a hook that is run where it is.
	Path  string     `json:"path"`
	Files []HookFile `json:"files,omitzero"`
}

// HookFile is a hook's script, or a file that says what the script does.
type HookFile struct {
	Path string `json:"path"`
	// Text is the target, for a Link.
	Text string `json:"text"`
	Link bool   `json:"link,omitzero"`
	Runs bool   `json:"runs,omitzero"`
}

// Span is two trees, between which agents had the checkout. To is empty while they still have it.
type Span struct {
	From string `json:"from"`
	To   string `json:"to,omitzero"`
}

// Hook is that of the project's own repository; nil if it has none.
func (t Team) Hook() *Hook { return t.Hooks[""] }
