// Command trader is an MCP server on stdio that signs and sends swaps and
// transfers from one wallet. It is the only command that holds a key.
package main

import (
	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/app"
	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/server"
	"github.com/hookline/hookline/internal/signer"
	"github.com/hookline/hookline/internal/tools"
)

func main() {
	var flags settings.Chain
	root := &cobra.Command{
		Use:   "trader",
		Short: "Let an AI agent trade from a wallet, within caps",
		Long: `Serves MCP on stdio, with tools that sign and send transactions, and the mcp
command's read-only tools. The policy, ledger and index are those of the mcp
command, and so are their variables.

Variables:
  HOOD_MCP_ENABLE_TRADING           must be 1, or nothing starts
  ROBINHOOD_CHAIN_PRIVATE_KEY       the wallet's key in hex; or else
  HOOKLINE_KEYSTORE_FILE            a go-ethereum keystore file, and
  HOOKLINE_KEYSTORE_PASSWORD_FILE   a file whose first line unlocks it
  HOOD_MCP_ACKNOWLEDGE_ELIGIBILITY  1 affirms that you may acquire Stock Tokens
  HOOD_MCP_MAX_SPEND_USDG           the cap per call in dollars (default 25)
  HOOD_MCP_MAX_SESSION_USDG         the cap for this process (default 100)
  HOOKLINE_RECEIPT_SECONDS          how long to wait for a receipt (default 30)`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return serve(cmd, flags) },
	}
	flags.Bind(root.Flags())
	cli.Main(root)
}

func serve(cmd *cobra.Command, flags settings.Chain) error {
	config, err := signer.LoadConfig()
	if err != nil {
		return err
	}
	ctx, log := cmd.Context(), cli.Logger()
	spending, err := app.OpenSpending(flags, log)
	if err != nil {
		return err
	}
	if err := signer.CheckNetwork(spending.Profile); err != nil {
		return err
	}
	stopAlerts, err := app.PostAlerts(ctx, spending.Ledger, spending.Profile, log)
	if err != nil {
		return err
	}
	defer stopAlerts()
	market, err := app.OpenMarket(ctx, flags, spending, log)
	if err != nil {
		return err
	}
	defer market.Close()
	market.Start(ctx)

	trader := signer.New(config, market, log)
	registry, err := tools.NewRegistry(log, trader.Tools(), tools.Trading{
		Profile: market.Profile, Store: market.Store, Router: market.Router, Inspector: market.Inspector,
		Trade: market.Trade, Portfolio: market.Portfolio, AwaitPools: market.AwaitPools, Wallet: trader.Address(),
	}.ReadOnlySet())
	if err != nil {
		return err
	}
	log.Info("trading is on", "wallet", trader.Address(), "network", market.Profile.Name,
		"perCall", config.PerCall, "session", config.Session, "stockTokens", config.Eligible)
	info := server.Info{Name: "hookline-trader", Title: "Hookline trader", Version: cli.Version()}
	return server.ServeStdio(ctx, info, registry, log, cmd.InOrStdin(), cmd.OutOrStdout())
}
