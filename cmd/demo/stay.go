package main

import (
	"context"
	"encoding/json"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/internal/explorer"
	"github.com/hookline/hookline/internal/server/httpd"
	"github.com/hookline/hookline/internal/text"
)

const blockTime = 2 * time.Second

// stay keeps the chain, the indexer and the explorer running until ctx ends.
func (d *demo) stay(ctx context.Context) error {
	listener, err := httpd.Listen("0")
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := d.invite(httpd.URL(listener)); err != nil {
		return err
	}
	log := warnings()
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return d.indexer.Run(running) })
	group.Go(func() error { return d.mine(running) })
	group.Go(func() error {
		return httpd.Serve(running, listener, explorer.New(d.index, d.chain.Profile, log), explorer.Timeout, log)
	})
	// Ctrl-C reaches the node too, so what fails after it is no fault.
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

func (d *demo) invite(explorerURL string) error {
	entry, err := d.folder.entry()
	if err != nil {
		return err
	}
	config, err := json.MarshalIndent(map[string]map[string]clientEntry{"mcpServers": {"hookline-demo": entry}}, "", "  ")
	if err != nil {
		return err
	}
	wallet := d.chain.Wallets[0]
	d.section("Your turn")
	d.say("explorer     %s", explorerURL)
	d.say("RPC          %s", d.chain.URL)
	d.say("wallet       %s, with ETH and every token", text.Hex(wallet.Address))
	d.say("its key      %s", wallet.KeyHex())
	d.item("", "Anyone can know this key, and this chain has the id of the real one. Never fund it there, "+
		"and sign nothing here with a key of your own.")
	d.say("\nPaste this into your MCP client, and ask it to quote 100 USDG for NVDA:\n\n%s\n", config)
	d.say("To try indexer, mcp or trader on this chain, set all of these. Without the first they use mainnet,")
	d.say("and without the second they write this chain into your own index and ledger:\n")
	d.say("  HOOKLINE_CHAIN_FILE=%s", d.folder.profile())
	d.say("  HOOKLINE_DB=%s", d.folder.index())
	d.say("  HOOKLINE_POLICY_FILE=%s\n", d.folder.policy())
	d.say("All of this lasts until you press Ctrl-C.")
	return nil
}

// mine keeps the chain's time current, as a swap's deadline counts from the newest block.
func (d *demo) mine(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(blockTime):
			if err := d.chain.Mine(ctx, 1); err != nil {
				return err
			}
		}
	}
}
