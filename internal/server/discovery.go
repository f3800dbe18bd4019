package server

import (
	"net/http"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/hookline/hookline/internal/tools"
)

type discovery struct {
	Name             string          `json:"name"`
	Title            string          `json:"title"`
	Version          string          `json:"version"`
	Transport        string          `json:"transport"`
	Endpoint         string          `json:"endpoint"`
	ProtocolVersions []string        `json:"protocolVersions"`
	OpenAPI          string          `json:"openapi"`
	LimitsPerMinute  Limits          `json:"limitsPerMinute"`
	MaxBodyBytes     int             `json:"maxBodyBytes"`
	Tools            []discoveryTool `json:"tools"`
}

type discoveryTool struct {
	Name       string      `json:"name"`
	Title      string      `json:"title"`
	Group      tools.Group `json:"limitGroup"`
	NeedsToken bool        `json:"needsToken"`
	REST       string      `json:"rest,omitempty"`
}

// discover tells a person or a crawler what this server is. An MCP client's GET
// asks for an event stream, and the protocol's way to decline that is 405.
func (a *api) discover(w http.ResponseWriter, r *http.Request) {
	if strings.Contains(r.Header.Get("Accept"), "text/event-stream") {
		notAllowed(w, []string{http.MethodPost}, "this server opens no event streams")
		return
	}
	document := discovery{
		Name: a.info.Name, Title: a.info.Title, Version: a.info.Version,
		Transport: "streamable-http", Endpoint: mcpPath, ProtocolVersions: mcp.ValidProtocolVersions,
		OpenAPI: openAPIPath, LimitsPerMinute: a.limiter.limits, MaxBodyBytes: maxBody,
	}
	for _, op := range a.registry.Operations {
		tool := discoveryTool{Name: op.Name, Title: op.Title, Group: op.Group, NeedsToken: a.access.needsToken(r, op)}
		if op.Path != "" {
			tool.REST = op.Method + " " + restPrefix + op.Path
		}
		document.Tools = append(document.Tools, tool)
	}
	writeValue(w, document)
}
