package capacity

import (
	"path/filepath"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
)

// paidFor is how long a model is taken to be outside its plan. Only a paid request shows whether it still is.
const paidFor = 24 * time.Hour

// record is all that the machine knows of one account.
type record struct {
	Format int `json:"format"`
	// Login tells whether the name has since been given to another login.
	Login string `json:"login"`

	Reading protocol.Reading `json:"reading"`
	ReadAt  protocol.Time    `json:"readAt,omitzero"`
	// AskedAt is when Probe, or else the program, was last asked. It has failed
	// Failures times in a row, most recently with Problem.
	AskedAt  protocol.Time `json:"askedAt,omitzero"`
	Probe    string        `json:"probe,omitzero"`
	Failures int           `json:"failures,omitzero"`
	Problem  string        `json:"problem,omitzero"`

	RefusedUntil protocol.Time      `json:"refusedUntil,omitzero"`
	Refusals     []protocol.Refusal `json:"refusals,omitzero"`
	RetriedAt    protocol.Time      `json:"retriedAt,omitzero"`
	Aside        *aside             `json:"aside,omitzero"`
	Cap          *float64           `json:"cap,omitzero"`
}

// aside is why an account waits for the user.
type aside struct {
	Reason string `json:"reason"`
	Fix    string `json:"fix,omitzero"`
}

// Record stores a reading that a program gave in mid-turn. Windows that it leaves out are kept.
func (m Machine) Record(account protocol.Account, reading protocol.Reading) error {
	if reading.PaidModel != "" {
		if err := m.Refused(account, protocol.Refusal{Model: reading.PaidModel, Until: protocol.At(time.Now().Add(paidFor)), Paid: true}); err != nil {
			return err
		}
	}
	if len(reading.Windows) == 0 && !reading.Overage {
		return nil
	}
	return m.update(account, func(r *record) {
		windows := slices.Clone(reading.Windows)
		for _, earlier := range r.Reading.Windows {
			repeated := slices.ContainsFunc(reading.Windows, func(w protocol.Window) bool { return w.ID == earlier.ID })
			if !repeated && earlier.ResetsAt.After(time.Now()) {
				windows = append(windows, earlier)
			}
		}
		r.Reading = protocol.Reading{Windows: windows, Overage: reading.Overage}
		// One model's window says nothing of how fresh the others are.
		if reading.Overage || slices.ContainsFunc(reading.Windows, func(w protocol.Window) bool { return w.Model == "" }) {
			r.ReadAt = protocol.At(time.Now())
		}
	})
}

// Refused marks an account as spent, as its provider has refused a turn. If the refusal names a model, only that is.
func (m Machine) Refused(account protocol.Account, refusal protocol.Refusal) error {
	return m.update(account, func(r *record) {
		if refusal.Model == "" {
			r.RefusedUntil = refusal.Until
			return
		}
		r.Refusals = append(slices.DeleteFunc(r.Refusals, func(old protocol.Refusal) bool {
			return old.Model == refusal.Model || old.Until.Before(time.Now())
		}), refusal)
	})
}

// Retry forgets what has barred an account, and makes a reading due, which may bar it again.
func (m Machine) Retry(account protocol.Account) error {
	return m.update(account, func(r *record) {
		r.RefusedUntil, r.Refusals, r.Aside = protocol.Time{}, nil, nil
		r.RetriedAt, r.AskedAt = protocol.At(time.Now()), protocol.Time{}
		// A refusal fills its window, and with no other source only a turn would show that there is room.
		r.Reading.Windows = slices.DeleteFunc(r.Reading.Windows, isFull)
	})
}

// SetAside bars an account that needs a login or a payment, until Reinstate.
func (m Machine) SetAside(account protocol.Account, reason, fix string) error {
	return m.update(account, func(r *record) { r.Aside = &aside{reason, fix} })
}

// Reinstate lets an account that was set aside be tried again, as when the user starts a run.
func (m Machine) Reinstate(account protocol.Account) error {
	if m.load(account).Aside == nil {
		return nil
	}
	return m.update(account, func(r *record) { r.Aside = nil })
}

// LoggedIn is told that an account's program has a login. If its last reading failed, perhaps for want of one,
// that failure is no longer shown, and another reading is due.
func (m Machine) LoggedIn(account protocol.Account) error {
	if r := m.load(account); r.Problem == "" || r.Probe != "" {
		return nil
	}
	return m.update(account, func(r *record) { r.Failures, r.Problem, r.AskedAt = 0, "", protocol.Time{} })
}

// Cap holds an account's headroom to a percent, for every run. Nil lifts the cap.
func (m Machine) Cap(account protocol.Account, percent *float64) error {
	return m.update(account, func(r *record) { r.Cap = percent })
}

func (m Machine) path(account, suffix string) string { return filepath.Join(m.Dir(), account+suffix) }

// load treats a record that it cannot read as none: the level is then unknown.
func (m Machine) load(account protocol.Account) record {
	blank := record{Format: protocol.FormatVersion, Login: string(account.Provider) + ":" + account.Dir}
	stored, err := journal.ReadJSON[record](m.path(account.Name, ".json"))
	if err != nil || stored.Format > blank.Format || stored.Login != blank.Login {
		return blank
	}
	return stored
}

func (m Machine) update(account protocol.Account, change func(*record)) error {
	lock, err := journal.Lock(m.path(account.Name, ".lock"))
	if err != nil {
		return err
	}
	defer lock.Close()
	r := m.load(account)
	change(&r)
	return journal.CacheJSON(m.path(account.Name, ".json"), r)
}
