package server

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync/atomic"

	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/hookline/hookline/internal/tools"
)

// stdioWorkers is how many calls run at once. Agents fan out, and a slow quote
// should not hold up a lookup.
const stdioWorkers = 16

// ServeStdio speaks MCP on a pair of streams until the input ends or ctx is
// cancelled. Calls in flight when the input ends still get their answers, so a
// script may pipe requests in. It writes nothing but JSON-RPC to out.
func ServeStdio(ctx context.Context, info Info, registry *tools.Registry, log *slog.Logger, in io.Reader, out io.Writer) error {
	input := &watchedReader{Reader: in}
	call := func(request context.Context, op *tools.Operation, arguments []byte) tools.Result {
		// The library cancels a request when its client asks, which is honoured,
		// and at the end of the input, which is not.
		running, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(request, func() {
			if !input.ended.Load() {
				cancel()
			}
		})()
		return registry.Call(running, op, arguments)
	}
	s, err := newMCPServer(info, registry, call)
	if err != nil {
		return err
	}
	stdio := mcpserver.NewStdioServer(s)
	stdio.SetErrorLogger(slog.NewLogLogger(log.Handler(), slog.LevelError))
	mcpserver.WithWorkerPoolSize(stdioWorkers)(stdio)
	if err := stdio.Listen(ctx, input, out); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

type watchedReader struct {
	io.Reader
	ended atomic.Bool
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if err != nil {
		w.ended.Store(true)
	}
	return n, err
}
