package host

import (
	"encoding/json"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/secret"
)

func TestNoProseReachesOtherMachinesWithASecretInIt(t *testing.T) {
	const key = "dummy-value-of-a-key"
	known, letter := new(secret.Known), &protocol.Letter{Text: key, Assumption: key, Options: []string{key}}
	known.LearnEnv([]string{"SHOP_API_KEY=" + key})
	act := protocol.Act{
		Report: key, Notify: letter, Ask: letter, Reply: &protocol.Reply{Text: key}, Escalate: &protocol.Escalation{Text: key, Options: []string{key}},
		Exit: &protocol.LaneExit{Blocked: key}, MergeStep: &protocol.MergeStep{Text: key}, LeadDown: &protocol.LeadDown{Why: key},
		Decide: &protocol.Decision{Options: []string{key}, Choice: key, Why: key, Reverse: key},
		Plan:   &protocol.Plan{Tasks: []protocol.Task{{Brief: key, Criteria: []string{key}}}},
	}
	post := protocol.Post{Text: key, Options: []string{key}, Notice: &protocol.Notice{Text: key}, Answer: &protocol.Answer{Text: key}, Verdict: &protocol.Verdict{Reason: key}}
	encode := func(values ...any) string {
		data, _ := json.Marshal(values)
		return string(data)
	}
	if shared, own := encode(maskAct(known, act), ledger.MaskPost(known, post)), encode(act, post); shared != strings.ReplaceAll(own, key, "[withheld]") || shared == own {
		t.Errorf("shared:\n%s\nkept:\n%s", shared, own)
	}
}
