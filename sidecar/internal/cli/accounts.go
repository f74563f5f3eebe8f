package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/project/config"
	"autodev/sidecar/internal/words"
)

func newAccountsCommand(a *app) *cobra.Command {
	accounts := a.jsonFlag(&cobra.Command{
		Use:   "accounts",
		Short: "Declare the logins that work may move between",
		Long: `An account is one login of an agent program. The default login of each needs no
set-up. A run uses its participants' accounts, and those in its config's "pool".`,
		Example: "  autodev accounts add work1 --provider claude --dir ~/.claude-work1\n  autodev accounts list",
		RunE:    a.withRun(a.listAccounts),
	})
	accounts.AddCommand(newAddAccountCommand(a), a.jsonFlag(&cobra.Command{
		Use:     "list",
		Short:   "List the accounts on this machine",
		Example: "  autodev accounts list --json",
		RunE:    a.withRun(a.listAccounts),
	}), &cobra.Command{
		Use:     "remove NAME",
		Short:   "Forget an account, and leave its login alone",
		Example: "  autodev accounts remove work1",
		RunE: a.withRun(func(_ context.Context, run *control.Run, args []string) error {
			return a.tell(run.Machine().Forget(args[0]), "Removed @%s. Its login is left as it was.", render.Line(config.AccountName(args[0])))
		}),
	}, &cobra.Command{
		Use:     "retry [NAME]",
		Short:   "Try an account that is spent or set aside again now",
		Long:    "Have every run try an account again now, as after you have bought more or logged in.\nWith no name, it is each that this project may use. A run that waits for it goes on.",
		Example: "  autodev accounts retry work1",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
			_, err := run.Retry(ctx, strings.Join(args, ""))
			return a.tell(err, view.Retried)
		}),
	})
	return accounts
}

func newAddAccountCommand(a *app) *cobra.Command {
	var account protocol.Account
	cmd := a.jsonFlag(&cobra.Command{
		Use:   "add NAME",
		Short: "Declare an account",
		Example: `  autodev accounts add work1 --provider claude --dir ~/.claude-work1
  autodev accounts add api --provider codex --dir ~/.codex-api --metered`,
	})
	cmd.RunE = a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
		switch {
		case account.Provider == "":
			return usagef("say whose login it is, as in --provider claude")
		case cmd.Flags().Changed("slots") && account.Slots < 1:
			return usagef("--slots must be at least 1")
		}
		account.Name = args[0]
		added, err := run.Machine().Declare(ctx, account)
		return a.show(added, err, func() { a.saySections(view.Declared(added)) })
	})
	flags := cmd.Flags()
	flags.StringVar((*string)(&account.Provider), "provider", "", "the kind of agent `PROGRAM`, such as claude or codex")
	flags.StringVar(&account.Dir, "dir", "", "the program's own profile `FOLDER`; without it, the default login")
	flags.StringVar(&account.Probe, "probe", "", "a shell `COMMAND` that prints the account's usage as usage-v1")
	flags.IntVar(&account.Slots, "slots", 0, "let `N` holders lease it at once, instead of one")
	flags.BoolVar(&account.Metered, "metered", false, "it is paid per use, so it may take work that a subscription was refused")
	return cmd
}

func (a *app) listAccounts(_ context.Context, run *control.Run, _ []string) error {
	accounts, err := run.Machine().List()
	return showList(a, accounts, err, noAccounts, func(account protocol.Account) {
		a.say("%s %s", render.Strong("@"+render.Line(account.Name)), words.Exact(view.AccountFacts(account)))
	})
}

const noAccounts = "There are no accounts. Install an agent CLI (`autodev doctor` says how), or run `autodev accounts add`."
