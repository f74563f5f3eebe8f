package e2e

import (
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rpc/rpctest"
)

// withNoSandbox asks for a mechanism that Linux lacks.
func withNoSandbox(t *testing.T) workspace {
	w := newWorkspace(t, "read line")
	w.box.Setenv(protocol.EnvSandbox, "seatbelt")
	return w
}

func TestOnlyTheScreensOwnActionAnswersForAMissingSandbox(t *testing.T) {
	t.Parallel()
	c, _ := withNoSandbox(t).openEditor()
	wish := protocol.PrepareParams{Goal: "Wait."}
	plan := rpctest.Call(c, protocol.MethodPrepare, wish)
	if params, _ := plan.Screen.Accept.Params.(map[string]any); plan.Screen.Accept.Label != "Start with no sandbox" || params["noSandbox"] != true {
		t.Errorf("got %+v", plan.Screen.Accept)
	}
	if _, err := rpctest.Try(c, protocol.MethodRun, protocol.RunParams{PrepareParams: wish, Digest: plan.Digest}); err == nil || !strings.Contains(err.Error(), "not agreed") {
		t.Errorf("got %v", err)
	}
	rpctest.Call(c, protocol.MethodRun, protocol.RunParams{PrepareParams: wish, Digest: plan.Digest, NoSandbox: true})
	rpctest.Call(c, protocol.MethodStop, protocol.Target{})
	if again := rpctest.Call(c, protocol.MethodPrepare, wish); again.Kind != protocol.StartReady {
		t.Errorf("it asks again: %+v", again.Screen)
	}
}

func TestATerminalAsksAboutAMissingSandboxDespiteYes(t *testing.T) {
	t.Parallel()
	w := withNoSandbox(t)
	w.box.Setenv("TERM", "xterm")
	term := onTerminal(t, w.box.Env, "-C", w.root, "run", "--yes", "Wait.")
	term.await("no sandbox, now and later?")
	term.press("y")
	term.await("You chose no sandbox")
}
