package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/policy"
)

// agent is an MCP client, with the server as its child process.
type agent struct{ *client.Client }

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
