package merge

import (
	"testing"

	"autodev/shared/protocol"
)

func TestReviewsDoNotCrowdAnAccountThatIsLow(t *testing.T) {
	candidates := []reviewer{
		{Participant: protocol.Participant{Account: "low"}, flaws: []bool{false}, low: true, lesserFlaws: []bool{false}},
		{Participant: protocol.Participant{Account: "roomy"}, flaws: []bool{false}, lesserFlaws: []bool{true}},
	}
	r := reviews{on: map[string]int{}}
	next := func() string { return r.take(candidates).Account + " " }
	got := next() + next() + next()
	r.release("low")
	if got += next(); got != "low roomy roomy low " {
		t.Errorf("the reviews went to %s", got)
	}
}
