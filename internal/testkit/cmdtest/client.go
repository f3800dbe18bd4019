package cmdtest

import (
	"bytes"
	_ "embed" // for the bridge
	"encoding/json"
	"io"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
)

//go:embed client.cjs
var bridge string

// Client is the official TypeScript MCP client, connected to a server. It checks
// each result against the tool's output schema, and that nothing but JSON-RPC
// comes from the server's standard output.
type Client struct {
	Instructions string
	Tools        []string

	t        testing.TB
	requests io.WriteCloser
	replies  *json.Decoder
	stderr   bytes.Buffer
	wait     func() error
}

// Stdio starts a command and connects to it.
func (e Env) Stdio(t testing.TB, name string, args ...string) *Client {
	t.Helper()
	return e.StdioAt(t, Build(t, name), args...)
}

// StdioAt is Stdio for a binary that was built some other way.
func (e Env) StdioAt(t testing.TB, path string, args ...string) *Client {
	t.Helper()
	return e.connect(t, append([]string{path}, args...))
}

// HTTP connects to a server's Streamable HTTP endpoint.
func (e Env) HTTP(t testing.TB, url string) *Client {
	t.Helper()
	return e.connect(t, []string{url})
}

func (e Env) connect(t testing.TB, target []string) *Client {
	t.Helper()
	c := &Client{t: t}
	node := exec.Command("node", append([]string{"-e", bridge, "--"}, target...)...)
	node.Env, node.Stderr = e.With("NODE_PATH="+devnettest.NodeModules(t)), &c.stderr
	replies, err := node.StdoutPipe()
	require.NoError(t, err)
	c.requests, err = node.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, node.Start())
	c.replies, c.wait = json.NewDecoder(replies), sync.OnceValue(node.Wait)
	t.Cleanup(func() { c.Close() })
	c.receive(c)
	return c
}

// Close disconnects, and returns what the server wrote to standard error.
func (c *Client) Close() string {
	c.requests.Close()
	if err := c.wait(); err != nil {
		c.t.Errorf("the MCP client failed (%v):\n%s", err, c.stderr.String())
	}
	return c.stderr.String()
}

func (c *Client) receive(reply any) {
	c.t.Helper()
	if err := c.replies.Decode(reply); err != nil {
		c.t.Fatalf("no reply from the MCP client (%v):\n%s", err, c.Close())
	}
}

func (c *Client) ask(method string, params, reply any) {
	c.t.Helper()
	require.NoError(c.t, json.NewEncoder(c.requests).Encode(Args{"method": method, "params": params}))
	c.receive(reply)
}

// Args are a tool's arguments.
type Args = map[string]any

type toolResult struct {
	IsError           bool
	Content           []struct{ Text string }
	StructuredContent json.RawMessage
}

func (c *Client) call(tool string, args Args) toolResult {
	c.t.Helper()
	params := Args{"name": tool}
	if args != nil {
		params["arguments"] = args
	}
	var result toolResult
	c.ask("callTool", params, &result)
	require.Len(c.t, result.Content, 1)
	return result
}

// Call requires a tool to succeed, decodes its structured result into out unless
// that is nil, and returns its text.
func (c *Client) Call(tool string, args Args, out any) string {
	c.t.Helper()
	result := c.call(tool, args)
	text := result.Content[0].Text
	require.False(c.t, result.IsError, "%s: %s", tool, text)
	require.JSONEq(c.t, string(result.StructuredContent), text[strings.LastIndexByte(text, '\n')+1:])
	if out != nil {
		require.NoError(c.t, json.Unmarshal(result.StructuredContent, out))
	}
	return text
}

// Fail requires a tool to fail, and returns its text.
func (c *Client) Fail(tool string, args Args) string {
	c.t.Helper()
	result := c.call(tool, args)
	require.True(c.t, result.IsError, "%s: %s", tool, result.Content[0].Text)
	return result.Content[0].Text
}

// Resource reads a resource's text.
func (c *Client) Resource(uri string) string {
	c.t.Helper()
	var result struct{ Contents []struct{ Text string } }
	c.ask("readResource", Args{"uri": uri}, &result)
	require.Len(c.t, result.Contents, 1)
	return result.Contents[0].Text
}
