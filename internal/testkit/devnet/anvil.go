package devnet

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/hookline/hookline/internal/testkit/devnet/toolchain"
)

const (
	// BaseFee is the base fee, in wei, of every block that a Chain method mines: 0.02 gwei.
	BaseFee = 20_000_000
	// CallGas is the most gas that an eth_call gets, as on mainnet, and the block gas limit.
	CallGas = 50_000_000
	// keptStates is how many blocks back state can be read. Like mainnet's endpoint, anvil forgets the rest.
	keptStates = 512
)

//go:embed anvil.js
var supervisor string

// anvil is a running node. It runs under a small Node script, since only Linux
// can tie a child's life to its parent's, and a test that panics closes nothing.
type anvil struct {
	url      string
	cmd      *exec.Cmd
	lifeline io.Closer
}

func startAnvil(ctx context.Context, chainID uint64, genesis time.Time) (*anvil, error) {
	binary, err := toolchain.Anvil(ctx)
	if err != nil {
		return nil, err
	}
	args := strings.Fields(fmt.Sprintf(`--host 127.0.0.1 --port 0 --no-cors --color never --threads 2
		--chain-id %d --hardfork prague --timestamp %d --gas-limit %d --base-fee %d --disable-min-priority-fee
		--accounts 1 --auto-impersonate --order fifo --prune-history %d --disable-console-log`,
		chainID, genesis.Unix(), CallGas, BaseFee, keptStates))
	var stderr bytes.Buffer
	a := &anvil{cmd: exec.Command("node", append([]string{"--input-type=commonjs", "-e", supervisor, "--", binary}, args...)...)}
	a.cmd.Stderr = &stderr
	if a.lifeline, err = a.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := a.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := a.cmd.Start(); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { a.lifeline.Close() })()
	if a.url = listeningURL(stdout); a.url == "" {
		a.stop()
		return nil, errors.Join(ctx.Err(), fmt.Errorf("anvil ended before it listened: %s", bytes.TrimSpace(stderr.Bytes())))
	}
	go func() { _, _ = io.Copy(io.Discard, stdout) }() // a full pipe would stall the node
	return a, nil
}

func listeningURL(stdout io.Reader) string {
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if address, ok := strings.CutPrefix(lines.Text(), "Listening on "); ok {
			return "http://" + strings.TrimSpace(address)
		}
	}
	return ""
}

func (a *anvil) stop() {
	a.lifeline.Close()
	_ = a.cmd.Wait() // it was killed, so its status says nothing
}
