package claude

import (
	"encoding/json"
	"testing"
	"testing/synctest"
	"time"
)

func TestASilentAgentIsWaitedForOnlyWhileATaskCouldWakeIt(t *testing.T) {
	const started = `{"subtype":"task_started","task_id":"a"}`
	for events, want := range map[string]time.Duration{
		started: taskWait,
		started + `,{"subtype":"task_updated","task_id":"a","patch":{"is_backgrounded":true}}`: taskWait,
		started + `,{"subtype":"task_updated","task_id":"a","patch":{"status":"killed"}}`:      wakeWait,
		started + `,{"subtype":"task_notification","task_id":"a"}`:                             wakeWait,
		`{"subtype":"task_started","task_id":"a","ambient":true}`:                              wakeWait,
	} {
		synctest.Test(t, func(t *testing.T) {
			var decoded []systemEvent
			if err := json.Unmarshal([]byte("["+events+"]"), &decoded); err != nil {
				t.Fatal(err)
			}
			began, waited := time.Now(), make(chan time.Duration)
			tasks := tasks{running: map[string]bool{}, giveUp: func() { waited <- time.Since(began) }}
			tasks.awaitWaking()
			for _, event := range decoded {
				tasks.follow(event)
			}
			if got := <-waited; got != want {
				t.Errorf("after %s, waited %s", events, got)
			}
		})
	}
}
