// Package browser keeps one browser open for a run, through Playwright's MCP
// server. A process of its own holds that server, so the browser outlives turns
// and daemons. It does not know who may use the tools, or when.
package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/runs"
)

// startPatience leaves time for npx to fetch the server.
const startPatience = 5 * time.Minute

// greeting is the one line that a keeper prints.
type greeting struct {
	Socket string `json:"socket,omitzero"`
	Token  string `json:"token,omitzero"`
	Error  string `json:"error,omitzero"`
}

// Connect opens a session with the run's browser. If there is none, it starts a
// keeper by executing bin.
func Connect(ctx context.Context, run runs.Run, bin string, env []string) (*mcp.ClientSession, error) {
	if open := ledger.ReadBrowser(run); open.Socket != "" {
		if session, err := tools.Connect(ctx, open.Socket, open.Token); err == nil || ctx.Err() != nil {
			return session, err
		}
	}
	ledger.CloseBrowser(run)
	opened, err := launch(ctx, run, bin, env)
	if err != nil {
		ledger.CloseBrowser(run)
		return nil, err
	}
	return tools.Connect(ctx, opened.Socket, opened.Token)
}

func launch(ctx context.Context, run runs.Run, bin string, env []string) (opened ledger.Browser, err error) {
	cmd := exec.Command(bin, "browser", run.BrowserDir())
	// Agents steer it, so it has no more authority than they do.
	cmd.Env, cmd.Stderr = append(slices.Clone(env), protocol.EnvParticipant+"=browser"), os.Stderr
	greeted, exited, err := proc.Launch[greeting](cmd)
	if err != nil {
		return opened, err
	}
	// It is recorded at once, so that it can be ended whatever happens next.
	opened.Process, _ = proc.Identify(cmd.Process.Pid) // One that has ended already has said why.
	if err := ledger.WriteBrowser(run, opened); err != nil {
		return opened, errors.Join(err, cmd.Process.Kill(), <-exited)
	}
	waiting, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	said, err := alarm.Receive(waiting, greeted)
	switch {
	case err != nil:
		return opened, cmp.Or(ctx.Err(), fmt.Errorf("they did not start in %v; %s", startPatience, installAdvice))
	case said.Socket == "":
		return opened, errors.New(cmp.Or(said.Error, "they ended as they started; see "+run.DaemonLogPath()))
	}
	opened.Socket, opened.Token = said.Socket, said.Token
	return opened, ledger.WriteBrowser(run, opened)
}
