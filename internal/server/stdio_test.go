package server_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/server"
)

const initialize = `{"jsonrpc":"2.0","id":"init","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`

func TestStdioAnswersEveryLineWithJSONRPC(t *testing.T) {
	registry, _ := newRegistry(t)
	in := strings.Join([]string{
		initialize,
		`not json`,
		toolCall("echo", `{"count":9007199254740993}`),
		`{"jsonrpc":"2.0","id":2,"method":"resources/read","params":{"uri":"test://doc"}}`,
	}, "\r\n")
	var out bytes.Buffer
	require.NoError(t, server.ServeStdio(t.Context(), info, registry, quiet, strings.NewReader(in), &out))

	replies := map[string]string{}
	for line := range strings.Lines(out.String()) {
		var reply struct {
			JSONRPC string
			ID      any
		}
		require.NoError(t, json.Unmarshal([]byte(line), &reply))
		assert.Equal(t, "2.0", reply.JSONRPC)
		replies[fmt.Sprint(reply.ID)] = line
	}
	assert.Contains(t, replies["init"], "Be careful.")
	assert.Contains(t, replies["<nil>"], "-32700")
	assert.Contains(t, replies["1"], `"structuredContent":{"count":9007199254740993}`)
	assert.Contains(t, replies["2"], "a document")
}

// signalEnd reports when its reader has been read to the end.
type signalEnd chan struct{}

func (s signalEnd) Read([]byte) (int, error) {
	close(s)
	return 0, io.EOF
}

func TestCallsInFlightFinishWhenTheInputEnds(t *testing.T) {
	registry, g := newRegistry(t)
	var in strings.Builder
	const calls = 40 // more than there are workers, so that some start after the end
	for id := range calls {
		fmt.Fprintf(&in, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"wait","arguments":{"name":"late"}}}`+"\n", id)
	}
	var out bytes.Buffer
	input := io.MultiReader(strings.NewReader(in.String()), signalEnd(g.release))
	require.NoError(t, server.ServeStdio(t.Context(), info, registry, quiet, input, &out))
	assert.Equal(t, calls, strings.Count(out.String(), `"structuredContent":{"name":"late"}`))
}

func TestACallIsCancelled(t *testing.T) {
	for name, stop := range map[string]func(io.Writer, context.CancelFunc){
		"by its client": func(w io.Writer, _ context.CancelFunc) {
			fmt.Fprintln(w, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
		},
		"by a signal": func(_ io.Writer, cancel context.CancelFunc) { cancel() },
	} {
		t.Run(name, func(t *testing.T) {
			registry, g := newRegistry(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			in, client := io.Pipe()
			done := make(chan error)
			go func() { done <- server.ServeStdio(ctx, info, registry, quiet, in, io.Discard) }()
			fmt.Fprintln(client, toolCall("wait", "{}"))
			<-g.entered
			stop(client, cancel)
			_, open := <-g.entered
			assert.False(t, open)
			require.NoError(t, client.Close())
			assert.NoError(t, <-done)
		})
	}
}
