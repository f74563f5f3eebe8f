package alert

import (
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
)

// Notification is the alert as a phone shows it.
func (d Delivery) Notification() runs.Notification {
	title, text := d.words()
	if d.Alert.Next != "" {
		text += "\n\nNext: " + d.Alert.Next
	}
	return runs.Notification{Title: title, Text: text, TS: d.Alert.TS}
}

// LeaveForPhone stores the alert for the project's watcher to send, if a phone is paired.
func (d Delivery) LeaveForPhone(p project.Project) error {
	pairing, err := runs.ReadPairing(p.Home())
	if !pairing.Exists() {
		return err
	}
	return runs.EditCalls(p, pairing, func(calls *runs.Calls) bool {
		if !d.isOfNeed() {
			calls.Tell(d.Notification())
		}
		return true
	})
}

// isOfNeed is true of an alert that only has to wake the watcher, which sends the need itself, whole and with its buttons.
func (d Delivery) isOfNeed() bool {
	asks := d.Alert.Kind == protocol.AlertGate || d.Alert.Kind == protocol.AlertQuestion
	return len(d.Alert.Options) > 0 || asks && slices.ContainsFunc([]string{"approve", "answer", "send"}, func(command string) bool {
		return strings.HasPrefix(d.Alert.Next, "autodev "+command+" ")
	})
}
