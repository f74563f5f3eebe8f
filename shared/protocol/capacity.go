package protocol

import (
	"cmp"
	"strings"
)

// Settings is settings.json: what the user has set for the whole machine.
type Settings struct {
	Accounts []Account     `json:"accounts"`
	Board    BoardSettings `json:"board,omitzero"`
	// Machine is what swarms call this machine; by default, its host name.
	Machine string         `json:"machine,omitzero" valid:"name"`
	Worker  WorkerSettings `json:"worker,omitzero"`
}

// BoardSettings names the etcd that several machines share. With no endpoint,
// the board is files on this machine.
type BoardSettings struct {
	Endpoints []string `json:"endpoints" required:"true" valid:"line"`
	// CA, Cert and Key are PEM files, for mutual TLS. A relative path starts at the settings' folder.
	CA   string `json:"ca,omitzero" valid:"line"`
	Cert string `json:"cert,omitzero" valid:"line"`
	Key  string `json:"key,omitzero" valid:"line"`
	// LeaseSec is how long this machine may be silent before the others go on without it; zero means 15.
	LeaseSec int `json:"leaseSec,omitzero" min:"2" max:"3600"`
}

// Account is one login of an agent program.
type Account struct {
	Name     string   `json:"name" required:"true" valid:"account"`
	Provider Provider `json:"provider" required:"true" valid:"provider"`
	// Dir is the program's own profile folder; empty for its default login.
	Dir string `json:"dir,omitzero" valid:"line"`
	// Probe is a shell command that prints a reading as usage-v1.
	Probe string `json:"probe,omitzero"`
	// Slots is how many may lease it at once; zero means one.
	Slots int `json:"slots,omitzero" max:"100"`
	// Metered means that it is paid per use.
	Metered bool `json:"metered,omitzero"`
}

// AccountName is the account that the participant starts on.
func (p Participant) AccountName() string { return cmp.Or(p.Account, string(p.Provider)) }

// Reading is what a provider or a probe said of an account's limits.
type Reading struct {
	Windows []Window `json:"windows"`
	// Overage means that the plan is used up, and requests are being paid for.
	Overage bool `json:"overage,omitzero"`
	// PaidModel is a model whose requests are paid for though the plan has room, as ModelName gives it.
	PaidModel string `json:"paidModel,omitzero"`
}

// Window is one limit of an account.
type Window struct {
	// ID is short, such as 5h, 7d or 7d-opus.
	ID          string  `json:"id"`
	UsedPercent float64 `json:"usedPercent"`
	ResetsAt    Time    `json:"resetsAt,omitzero"`
	Weekly      bool    `json:"weekly,omitzero"`
	// Model is part of the name of each model that it limits; empty if it limits all.
	Model string `json:"model,omitzero"`
}

// Level grades an account's headroom.
type Level string

// The levels.
const (
	LevelOK       Level = "ok"
	LevelLow      Level = "low"
	LevelCritical Level = "critical"
	LevelUnknown  Level = "unknown"
)

// Bar is why no work may start on an account.
type Bar string

// The bars. All but BarLogin mean that the account is spent until a reset.
const (
	BarRefused Bar = "refused"
	BarReserve Bar = "reserve"
	BarOverage Bar = "overage"
	BarLogin   Bar = "login"
)

// Capacity is where one account stands, for one model.
type Capacity struct {
	Account  string   `json:"account"`
	Provider Provider `json:"provider"`
	// Model is the one that was asked about; absent for the program's default.
	Model   string `json:"model,omitzero"`
	Metered bool   `json:"metered,omitzero"`
	Level   Level  `json:"level"`
	// Headroom is the percent left of the tightest window; null when the level is unknown.
	Headroom *float64 `json:"headroom"`
	// Line reads "capacity=ok 64% @work1".
	Line string `json:"line"`
	// ResetsAt is when the bar lifts, or else when the tightest window resets.
	ResetsAt Time     `json:"resetsAt,omitzero"`
	Windows  []Window `json:"windows,omitzero"`
	ReadAt   Time     `json:"readAt,omitzero"`
	// Cap is the percent that a drill holds the headroom to.
	Cap *float64 `json:"cap,omitzero"`
	// Bar is absent if work may start on the account.
	Bar Bar `json:"bar,omitzero"`
	// Reason explains the bar, or why there is no reading. Fix is the command that mends it.
	Reason string `json:"reason,omitzero"`
	Fix    string `json:"fix,omitzero"`
	// Refusals are the account's other models that are spent.
	Refusals []Refusal `json:"refusals,omitzero"`
	// RetriedAt is when the user last had the account tried again. No turn that was lost before then counts against it.
	RetriedAt Time `json:"retriedAt,omitzero"`
}

// Refusal is a usage limit that holds for one model of an account.
type Refusal struct {
	// Model is as ModelName gives it.
	Model string `json:"model"`
	Until Time   `json:"until"`
	// Paid means that the model is outside the plan: the provider would take its turns, and charge for them.
	Paid bool `json:"paid,omitzero"`
}

// ModelName is what a limit calls a participant's model, which is empty for its program's default.
func ModelName(model string) string { return strings.ToLower(cmp.Or(model, "default")) }

// RetryParams names the account to try again; with none, all that the run may use.
type RetryParams struct {
	Target
	Account string `json:"account,omitzero"`
}

// ShorterThan reports whether c is low or critical, and has less room than other, which may be nil.
func (c Capacity) ShorterThan(other *Capacity) bool {
	isShort := c.Headroom != nil && (c.Level == LevelLow || c.Level == LevelCritical)
	return isShort && (other == nil || other.Headroom == nil || *c.Headroom < *other.Headroom)
}

// Lease is one held slot of an account.
type Lease struct {
	Account string `json:"account"`
	// Slot counts from 1.
	Slot   int    `json:"slot"`
	Holder string `json:"holder"`
	PID    int    `json:"pid"`
	Since  Time   `json:"since"`
}

// Payer is an account that a team may spend.
type Payer struct {
	Account
	// UsedBy names the participants that start on it; absent if it is only in the pool.
	UsedBy []string `json:"usedBy,omitzero"`
	// Keys are the variables that are set, and would make its program pay per use.
	// KeyOverrides means that the first of them does so, whatever login the account has.
	Keys         []string `json:"keys,omitzero"`
	KeyOverrides bool     `json:"keyOverrides,omitzero"`
	// Elsewhere means that only a worker can have it.
	Elsewhere bool `json:"elsewhere,omitzero"`
	// Problem is set if this machine has no such account.
	Problem string `json:"problem,omitzero"`
}

// AddedAccount is an account that has just been declared.
type AddedAccount struct {
	Account
	// Problem is empty if it could take a turn; Fix is the command that mends it.
	Problem string `json:"problem,omitzero"`
	Fix     string `json:"fix,omitzero"`
}
