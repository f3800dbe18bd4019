// Package server offers a tools.Registry over MCP, on stdio or HTTP, and as REST.
package server

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/hookline/hookline/internal/tools"
)

// Info names a server to its clients.
type Info struct {
	Name, Title, Version string
}

// callFunc runs an operation for one transport, which may add conditions of its own.
type callFunc func(ctx context.Context, op *tools.Operation, arguments []byte) tools.Result

func newMCPServer(info Info, registry *tools.Registry, call callFunc) (*mcpserver.MCPServer, error) {
	options := []mcpserver.ServerOption{
		mcpserver.WithTitle(info.Title),
		mcpserver.WithInstructions(registry.Instructions),
		mcpserver.WithToolCapabilities(false),
	}
	if len(registry.Resources) > 0 {
		options = append(options, mcpserver.WithResourceCapabilities(false, false), mcpserver.WithResourceRecovery())
	}
	s := mcpserver.NewMCPServer(info.Name, info.Version, options...)
	for _, op := range registry.Operations {
		tool, err := Tool(op)
		if err != nil {
			return nil, err
		}
		s.AddTool(tool, func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			// The raw bytes, because the parsed arguments have been through float64.
			return toolResult(call(ctx, op, request.Params.RawArguments)), nil
		})
	}
	for _, r := range registry.Resources {
		resource := mcp.NewResource(r.URI, r.Name, mcp.WithResourceDescription(r.Description), mcp.WithMIMEType(r.MIMEType))
		s.AddResource(resource, func(ctx context.Context, _ mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
			content, err := r.Read(ctx)
			return []mcp.ResourceContents{mcp.TextResourceContents{URI: r.URI, MIMEType: r.MIMEType, Text: content}}, err
		})
	}
	return s, nil
}

// Tool is an operation as tools/list shows it.
func Tool(op *tools.Operation) (mcp.Tool, error) {
	input, err := json.Marshal(op.Input)
	if err != nil {
		return mcp.Tool{}, fmt.Errorf("input schema of %s: %w", op.Name, err)
	}
	output, err := json.Marshal(op.Output)
	if err != nil {
		return mcp.Tool{}, fmt.Errorf("output schema of %s: %w", op.Name, err)
	}
	return mcp.Tool{
		Name:            op.Name,
		Title:           op.Title,
		Description:     op.Description,
		RawInputSchema:  input,
		RawOutputSchema: output,
		Annotations: mcp.ToolAnnotation{
			Title:           op.Title,
			ReadOnlyHint:    new(op.Effect == tools.ReadOnly),
			DestructiveHint: new(op.Effect == tools.Destructive),
			IdempotentHint:  new(op.Effect == tools.ReadOnly),
			OpenWorldHint:   new(!op.Local),
		},
	}, nil
}

// toolResult gives a failure no structured content. The official TypeScript client
// checks that against the schema of a success even with isError, and throws the cause away.
func toolResult(r tools.Result) *mcp.CallToolResult {
	if r.Err != nil {
		return mcp.NewToolResultError(r.Text)
	}
	return mcp.NewToolResultStructured(r.JSON, r.Text)
}
