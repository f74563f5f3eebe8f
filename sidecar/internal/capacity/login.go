package capacity

import "autodev/shared/protocol"

// LoggedIn is told that an account's program has a login. If its last reading failed, perhaps for want of one,
// that failure is no longer shown, and another reading is due.
func (m Machine) LoggedIn(account protocol.Account) error {
	if r := m.load(account); r.Problem == "" || r.Probe != "" {
		return nil
	}
	return m.update(account, func(r *record) { r.Failures, r.Problem, r.AskedAt = 0, "", protocol.Time{} })
}
