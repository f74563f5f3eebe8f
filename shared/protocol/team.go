package protocol

// Team is what a run works from: the contents of .autodev/, less its memory.
type Team struct {
	Goal   string `json:"goal"`
	Config Config `json:"config"`
	// Participants are sorted by name.
	Participants []Participant `json:"participants"`
	// Hooks are those of a run's repositories, by their entries in repos; the project's own is under "".
	Hooks map[string]*Hook `json:"hooks,omitzero"`
}

// Participant finds a member of the team by name.
func (t Team) Participant(name string) (Participant, bool) {
	for _, p := range t.Participants {
		if p.Name == name {
			return p, true
		}
	}
	return Participant{}, false
}

// Provider is a kind of agent program.
type Provider string

// The providers.
const (
	Claude   Provider = "claude"
	Codex    Provider = "codex"
	Gemini   Provider = "gemini"
	Opencode Provider = "opencode"
	ACP      Provider = "acp"
	Command  Provider = "command"
)

// NeedsCommand reports whether a participant must name the provider's program.
func (p Provider) NeedsCommand() bool { return p == ACP || p == Command }

// Participant is one file in .autodev/participants/. As in Config, each field is a key.
type Participant struct {
	// Name is the file's.
	Name string `json:"name" key:"-"`
	// The kind of agent program: `claude`, `codex`, `gemini`, `opencode`, `acp` or `command`.
	Provider Provider `json:"provider" required:"true" valid:"provider"`
	// The model, as the provider names it; by default, the provider's own choice.
	Model string `json:"model,omitzero"`
	// How hard the model reasons, as the provider names it.
	Effort string `json:"effort,omitzero" valid:"lowercase"`
	// With `false` it works in a throw-away copy of the checkout, where it may run and write anything.
	Writes bool `json:"writes" default:"true"`
	// With `true` it gets browser tools.
	Browser bool `json:"browser,omitzero"`
	// The program and its arguments, as in `[./agent, --fast]`. Required for `acp` and `command`; elsewhere it replaces the program found on `PATH`.
	Command []string `json:"command,omitzero"`
	// The account that it starts on, from `autodev accounts list`; by default, the provider's default login.
	Account string `json:"account,omitzero" valid:"account"`
	// With `true` it leads a swarm. Only one participant may say so.
	Lead bool `json:"lead,omitzero"`
	// With `swarm` it is left out of every run that is not begun with `--swarm`.
	SwarmOnly bool `json:"swarmOnly,omitzero" key:"only" choices:"swarm"`
	// Role is the body of the file.
	Role string `json:"role" key:"-"`
}

// GateMode decides the gates that no pattern matches.
type GateMode string

// The gate modes.
const (
	GateModeGated GateMode = "gated"
	GateModeAuto  GateMode = "auto"
)
