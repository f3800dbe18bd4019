// Command demo shows Hookline at work on a local chain that runs Uniswap's
// published contracts. It needs Node.js, and no network once its packages are installed.
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/app/cli"
)

func main() { cli.Main(newRoot()) }

func newRoot() *cobra.Command {
	var stay bool
	root := &cobra.Command{
		Use:   "demo",
		Short: "Catch cheats on a local chain, and trade on it through the MCP server",
		Long: `Starts a local chain with Uniswap's contracts, and sets three traps on it: a hook
that cheats now and then, an ambush and a honeypot. Hookline must find each, while an
agent trades through the MCP server. The demo works in a temporary folder, and uses
none of your settings, nor your index or ledger.`,
		Args:              cobra.NoArgs,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Neither a closed terminal nor a closed pipe may skip the cleaning up.
			signal.Ignore(syscall.SIGPIPE)
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
			defer stop()
			err := run(ctx, cmd.OutOrStdout(), stay)
			if err != nil && ctx.Err() != nil {
				return errors.New("interrupted")
			}
			return err
		},
	}
	root.Flags().BoolVar(&stay, "stay", false, "keep running, serve the explorer, and print an entry for your MCP client")
	root.AddCommand(serverCommand())
	return root
}

func run(ctx context.Context, out io.Writer, stay bool) (err error) {
	dir, err := os.MkdirTemp("", "hookline-demo-")
	if err != nil {
		return err
	}
	d := &demo{page: page{out: out}, folder: folder(dir)}
	defer func() { err = errors.Join(err, d.close()) }()

	for _, step := range []func(context.Context) error{
		d.startChain, d.setTraps, d.fillIndex, d.showRanking, d.showCheat, d.showAmbush,
		d.hireAgent, d.trade, d.showRefusals, d.showPortfolio,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if stay {
		return d.stay(ctx)
	}
	d.say("\nDone. Run it with --stay to open the explorer and connect an agent of your own.")
	return nil
}
