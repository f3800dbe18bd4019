package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/ethereum/go-ethereum/common"
	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
)

// policyFile wants the honeypot's address: the agent's owner has fallen for it.
const policyFile = `{
  "name": "demo",
  "perTradeUsd": 1000,
  "dailyUsd": 10000,
  "maxSlippageBps": 50,
  "maxPriceImpactPct": 1,
  "allowVerifiedStockTokens": true,
  "allowlist": ["ETH", "USDG", %q]
}
`

// agentWallet is none of the chain's own, which hold every token. The local node sends for any account.
var agentWallet = common.HexToAddress("0xa9e47a9e47a9e47a9e47a9e47a9e47a9e47a9e47")

// agent is an MCP client, with the server as its child process.
type agent struct{ *client.Client }

// hireAgent gives the agent funds, a policy and a server.
func (d *demo) hireAgent(ctx context.Context) error {
	for token, usd := range map[string]float64{"USDG": 6000, "ETH": 300} {
		t := d.chain.Tokens[token]
		if err := d.chain.Mint(ctx, t.Address, agentWallet, t.Worth(usd)); err != nil {
			return err
		}
	}
	if err := os.WriteFile(d.folder.policy(), fmt.Appendf(nil, policyFile, text.Hex(d.traps.honeypot.Address)), 0o600); err != nil {
		return err
	}
	entry, err := d.folder.entry()
	if err != nil {
		return err
	}
	d.agent, err = connect(ctx, entry)
	return err
}

func connect(ctx context.Context, entry clientEntry) (agent, error) {
	c, err := client.NewStdioMCPClientWithOptions(entry.Command, nil, entry.Args, transport.WithCommandStderrWriter(os.Stderr))
	if err != nil {
		return agent{}, err
	}
	hello := mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "hookline-demo", Version: cli.Version()}}
	if _, err := c.Initialize(ctx, mcp.InitializeRequest{Params: hello}); err != nil {
		return agent{}, errors.Join(fmt.Errorf("connect to the MCP server: %w", err), c.Close())
	}
	return agent{c}, nil
}

// call decodes a tool's result into out. The policy's no is a *policy.Refusal.
func (a agent) call(ctx context.Context, tool string, arguments, out any) error {
	result, err := a.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: arguments}})
	if err != nil {
		return fmt.Errorf("%s: %w", tool, err)
	}
	if len(result.Content) == 0 {
		return fmt.Errorf("%s gave no result", tool)
	}
	body := []byte(mcp.GetTextFromContent(result.Content[0]))
	if !result.IsError {
		return json.Unmarshal(body, out)
	}
	if refusal := new(policy.Refusal); json.Unmarshal(body, refusal) == nil && len(refusal.RefusedBy) > 0 {
		return refusal
	}
	return fmt.Errorf("%s: %s", tool, body)
}
