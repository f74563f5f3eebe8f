package e2e

import (
	"fmt"
	"testing"

	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/internal/agent/agenttest"
)

func TestXAll(t *testing.T) {
	box := newBox(t)
	box.Confine()
	model := mockmodel.Start(t, func(r mockmodel.Request) mockmodel.Reply {
		return mockmodel.Reply{Failure: &mockmodel.Failure{Status: 429, Type: "rate_limit_error", Message: "Over your rate limit."}, Header: map[string][]string{"Retry-After": {"7200"}}}
	})
	box.AddOpencode(model.URL)
	box.Setenv("GEMINI_API_KEY", "dummy")
	p := sumProject{t, box, agenttest.NewRepo(t, box)}
	p.write("fake", "#!/bin/sh\n[ $1 = --version ] && { echo 0.72.0; exit; }\necho 'Cached credentials are not valid: invalid_grant' >> $GEMINI_DEBUG_LOG_FILE; echo 'Please visit the following URL to authorize'; cat >/dev/null\n")
	p.write(".autodev/participants/builder.md", "---\nprovider: gemini\nmodel: gemini-x\ncommand: [./fake]\n---\nBuild.\n")
	p.write(".autodev/goal.md", "Do it.")
	p.write(".autodev/config.json", "{}")
	fmt.Println(p.sh("chmod +x fake; autodev confirm --yes 2>&1 | tail -2; autodev doctor --live --yes; echo exit $?"))
}
