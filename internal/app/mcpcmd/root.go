// Package mcpcmd is the mcp command, kept importable so that the demo runs the
// very same server.
package mcpcmd

import (
	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/app/settings"
)

// New returns the command with its flags and subcommands.
func New() *cobra.Command {
	var chain settings.Chain
	serve := serveFlags{chain: &chain}
	root := &cobra.Command{
		Use:   "mcp",
		Short: "Serve Hookline's tools to an AI agent",
		Long: `Serves Hookline's tools over MCP: on stdio, or with --http at /api/mcp and as
REST under /api/v1/. It holds no key and sends nothing.

Variables (those marked * are also read as ZHOOK_...):
  HOOKLINE_POLICY_FILE *      the spending policy; wins over HOOKLINE_POLICY
  HOOKLINE_POLICY *           the policy as inline JSON
  HOOKLINE_LEDGER_FILE *      the spend ledger (default: beside the index)
  HOOKLINE_POOLS_FILE *       extra v4 pools to route through
  HOOKLINE_DISCOVER_BLOCKS *  scan this many recent blocks if no indexer has
  HOOKLINE_HTTP_TOKEN         the bearer token for --http
  HOOKLINE_WEBHOOK_URL        where to post refusals, a spent cap and bad fills
  HOOKLINE_LOG                debug, info, warn or error

The payment tools read HOOKLINE_PUBLIC_URL, HOOKLINE_RELAY_API_KEY,
HOOKLINE_NEAR_TOKEN and more: see docs/payments.md.`,
		Example: `  mcp
  mcp --tools trade,payments --http 8080
  mcp policy check policy.json
  mcp pause`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return serve.run(cmd) },
	}
	chain.Bind(root.PersistentFlags())
	serve.bind(root.Flags())
	root.AddCommand(policyCommand(&chain), ledgerCommand(&chain), pauseCommand(&chain), resumeCommand(&chain), paymentsCommand())
	return root
}
