package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/uniswap"
)

// serveArgument makes this program the RPC server, in a process of its own.
const serveArgument = "serve"

// swapsPerBlock is mainnet's two million swaps a day.
const swapsPerBlock = 2.3

// history is the size of a synthetic chain.
type history struct {
	Swaps, Pools int
	// Blocks is zero for a chain no longer than its swaps need.
	Blocks uint64
}

func (h history) swapBlocks() uint64 { return uint64(float64(h.Swaps) / swapsPerBlock) }

// greeting is what the server prints once it listens.
type greeting struct {
	Profile *chain.Profile
	Head    uint64
	// Logs counts those of the whole history. Of these, the changes of liquidity
	// older than every swap are Optional: they are outside the history to keep.
	Logs, Optional int
}

// traffic is what the server has seen since it was last asked.
type traffic struct {
	fakechain.Counts
	// FirstLogs is when the first log query arrived. Every contender's clock starts
	// there, so that none is charged for starting up.
	FirstLogs time.Time
}

// serve runs until its standard input closes, so that it cannot outlive the benchmark.
func serve(size string) error {
	var h history
	if err := json.Unmarshal([]byte(size), &h); err != nil {
		return err
	}
	c := fakechain.New(fakechain.Config{
		Seed: 1, Blocks: max(h.Blocks, h.swapBlocks()+1), Pools: h.Pools, Swaps: h.Swaps, SwapBlocks: h.swapBlocks(),
		HeadTime: uint64(time.Now().Unix()),
	})
	rpc := fakechain.NewServer(c, fakechain.Official())

	var firstLogs atomic.Int64
	mux := http.NewServeMux()
	mux.HandleFunc("POST /{$}", func(w http.ResponseWriter, r *http.Request) {
		arrived := time.Now()
		if rpc.ServeHTTP(w, r); firstLogs.Load() == 0 && rpc.Counts().Methods["eth_getLogs"] > 0 {
			firstLogs.CompareAndSwap(0, arrived.UnixNano())
		}
	})
	mux.HandleFunc("POST /mine", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, c.Mine(1)) })
	mux.HandleFunc("POST /traffic", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(traffic{rpc.Counts(), time.Unix(0, firstLogs.Swap(0))}) // the reader reports a failure
		rpc.Reset()
	})
	listener := httptest.NewServer(mux)
	defer listener.Close()

	profile := c.Profile()
	profile.RPCURLs = []string{listener.URL}
	positions := chain.Filter{Topics: [][]common.Hash{{uniswap.TopicModifyLiquidity}}}
	hello := greeting{profile, c.Head(), c.CountLogs(chain.Filter{}, 0, c.Head()), c.CountLogs(positions, 0, c.Head()-h.swapBlocks()-1)}
	if err := json.NewEncoder(os.Stdout).Encode(hello); err != nil {
		return err
	}
	_, err := io.Copy(io.Discard, os.Stdin)
	return err
}

// server is the benchmark's handle on a server process.
type server struct {
	history
	greeting
	cmd      *exec.Cmd
	lifeline io.Closer
}

func startServer(ctx context.Context, h history) (*server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	size, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	s := &server{history: h, cmd: exec.CommandContext(ctx, self, serveArgument, string(size))}
	s.cmd.Stderr = os.Stderr
	if s.lifeline, err = s.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := s.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	if err := json.NewDecoder(stdout).Decode(&s.greeting); err != nil {
		s.stop()
		return nil, fmt.Errorf("start the RPC server: %w", err)
	}
	return s, nil
}

func (s *server) url() string { return s.Profile.RPCURLs[0] }

func (s *server) stop() {
	_ = s.lifeline.Close()
	_ = s.cmd.Wait() // it has reported any failure on stderr
}

func (s *server) traffic(ctx context.Context) (t traffic, err error) {
	err = s.post(ctx, "/traffic", &t)
	return t, err
}

func (s *server) post(ctx context.Context, path string, answer any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url()+path, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return json.NewDecoder(response.Body).Decode(answer)
}
