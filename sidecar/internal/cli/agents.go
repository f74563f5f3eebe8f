package cli

import (
	"bytes"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/tools"
)

func newMCPCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "mcp",
		Short:   "Serve the current turn's tools over MCP, on stdio",
		Example: `  "$AUTODEV_BIN" mcp`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			socket, token, err := turnAddress(cmd)
			if err != nil {
				return err
			}
			return tools.Bridge(cmd.Context(), socket, token, a.stdin, a.stdout)
		},
	}
}

func newToolCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tool NAME [JSON]",
		Short: "Call one of the current turn's tools",
		Long: `Call one of the current turn's tools and print its result. A refusal exits with 1.
With - as JSON, the arguments are read from stdin. Inside a turn, --help goes on to
list its tools with their arguments, and NAME --help only that one.`,
		Example: `  "$AUTODEV_BIN" tool post '{"kind": "work_done", "text": "Fixed the parser."}'
  "$AUTODEV_BIN" tool read_thread '{"after": 10}'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			socket, token, err := turnAddress(cmd)
			if err != nil {
				return err
			}
			arguments := "{}"
			if len(args) == 2 {
				if arguments, err = a.text(args[1], tools.MaxArgumentBytes); err != nil {
					return err
				}
			}
			result, err := tools.Call(cmd.Context(), socket, token, args[0], bytes.ToValidUTF8([]byte(arguments), []byte("\uFFFD")))
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(a.stdout, result)
			return err
		},
	}
	cmd.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		cmd.Parent().HelpFunc()(cmd, args)
		socket, token, err := turnAddress(cmd)
		if err != nil {
			return
		}
		// Under `autodev help tool`, only the root has a context.
		if help, err := tools.Help(cmd.Root().Context(), socket, token, cmd.Flags().Arg(0)); err != nil {
			cmd.PrintErrln(cmd.ErrPrefix(), err)
		} else {
			_, _ = fmt.Fprint(a.stdout, help) // help has no way to fail
		}
	})
	return cmd
}

func turnAddress(cmd *cobra.Command) (socket, token string, err error) {
	socket, token = os.Getenv(protocol.EnvSocket), os.Getenv(protocol.EnvToken)
	if socket == "" || token == "" {
		err = fmt.Errorf("`%s` works only inside an agent's turn, where AutoDev sets %s and %s; to write to the team, use `autodev send`",
			cmd.CommandPath(), protocol.EnvSocket, protocol.EnvToken)
	}
	return socket, token, err
}
