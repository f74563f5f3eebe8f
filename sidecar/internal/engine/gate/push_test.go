package gate

import (
	"fmt"
	"testing"
)

func TestAPushIsReadForWhatItSends(t *testing.T) {
	for line, want := range map[string]string{
		"git push":                                "[{/app  [] false}]",
		"git push -u -o ci.skip up +a:b :gone c":  "[{/app up [a c] false}]",
		"git status && git -C lib push up --tags": "[{/app/lib up [refs/tags/*] false}]",
		"git commit -am x && git push up main":    "[{/app up [main] true}]",
		"git -c push.default=matching push":       "[{/app  [] true}]",
		"git push up --delete a; git push up :b":  "[]",
		"git push --dry-run":                      "[]",
	} {
		if got := fmt.Sprint(Classify(line, Place{Dir: "/app", Checkout: "/app"}).Pushes); got != want {
			t.Errorf("%s: got %s", line, got)
		}
	}
}
