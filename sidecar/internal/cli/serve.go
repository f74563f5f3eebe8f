package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/serve"
	"autodev/sidecar/internal/rpc/web"
)

func newServeCommand(a *app) *cobra.Command {
	var port int
	var daemon, stop, detached bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Show the run in a browser, on this machine only",
		Long: `Show the editor's panel in a browser, at the address that it prints. Whoever has that
address can act as you on this project, so keep it from agents.`,
		Example: "  autodev serve\n  autodev serve --daemon\n  autodev serve --stop",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			switch run = run.Current(); { // One page serves all the project's runs.
			case port < 0 || port > math.MaxUint16:
				return usagef("--port takes a number from 1 to %d", math.MaxUint16)
			case stop && (daemon || port != 0):
				return usagef("--stop takes neither --daemon nor --port")
			case stop:
				return a.stopServer(ctx, run)
			case detached:
				return a.serveDetached(ctx, run, port)
			}
			return a.serve(ctx, run, port, daemon)
		}),
	}
	cmd.Flags().IntVar(&port, "port", 0, "listen on port `N` rather than any that is free")
	cmd.Flags().BoolVar(&daemon, "daemon", false, "keep serving in the background")
	cmd.Flags().BoolVar(&stop, "stop", false, "end the server that --daemon started")
	cmd.Flags().BoolVar(&detached, "detached", false, "be that server; --daemon executes this")
	cmd.Flags().Lookup("detached").Hidden = true
	return a.jsonFlag(cmd)
}

func (a *app) serve(ctx context.Context, run *control.Run, port int, inBackground bool) error {
	token, err := serve.NewToken(run)
	if err != nil {
		return err
	}
	showAddress := func(port, pid int, ender string, err error) error {
		result := protocol.ServeResult{URL: web.URL(port, string(token)), PID: pid}
		return a.show(result, err, func() {
			a.say("Open %s", result.URL)
			a.sayWrapped("Whoever has this address can act as you here. " + render.Strong(ender) + " ends the page, and not the run.")
		})
	}
	if inBackground {
		served, err := serve.Detach(context.WithoutCancel(ctx), run, port, token)
		return showAddress(served.Port, served.Process.PID, "autodev serve --stop", err)
	}
	return serveSite(ctx, run, port, token.Is, func(port int) error { return showAddress(port, os.Getpid(), "Ctrl-C", nil) })
}

// serveDetached tells whoever launched it, in one line, whether it listens.
func (a *app) serveDetached(ctx context.Context, run *control.Run, port int) error {
	greeted := false
	err := run.Authorize()
	if err == nil {
		err = serveSite(ctx, run, port, func(token string) bool { return serve.Admits(run, token) }, func(port int) error {
			greeted = true
			return a.printJSON(protocol.Greeting{PID: os.Getpid(), Port: port})
		})
	}
	if err != nil && !greeted {
		return errors.Join(err, a.printJSON(protocol.Greeting{Error: err.Error()}))
	}
	return err
}

func serveSite(ctx context.Context, run *control.Run, port int, admits func(string) bool, announce func(port int) error) error {
	ctx, stop := untilSignal(ctx, syscall.SIGHUP)
	defer stop()
	listener, err := web.Listen(port)
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := announce(web.Port(listener)); err != nil {
		return err
	}
	site := web.Site{RPC: server(run.Project.Root), Bundle: web.Bundle(), Admits: admits}
	site.RPC.Open = func(dir string) (*control.Run, error) {
		if dir != run.Project.Root {
			return nil, fmt.Errorf("this page serves only %s; run `autodev serve` in the other project", run.Project.Root)
		}
		return run, nil
	}
	return site.Serve(ctx, listener)
}

func (a *app) stopServer(ctx context.Context, run *control.Run) error {
	stopped, err := serve.Stop(ctx, run)
	return a.show(protocol.ServeStopResult{Stopped: stopped}, err, func() {
		if stopped {
			a.say("The page is no longer served.")
		} else {
			a.say("No page is served in the background.")
		}
	})
}

// reviveServer only warns of a failure, since the run does not depend on the page.
func (a *app) reviveServer(ctx context.Context, run *control.Run) {
	switch revived, err := serve.Revive(context.WithoutCancel(ctx), run); {
	case revived:
		a.say("The browser's server had died, and is back at the same address.")
	case err != nil && !errors.Is(err, control.ErrAgent):
		fmt.Fprintln(a.stderr, "autodev:", render.Safe(err.Error()))
	}
}
