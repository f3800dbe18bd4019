package routing_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/routing"
)

// This quotes on a local chain, over two pools added by hand. A real program would use
// [chain.Robinhood] as the profile and a [store.Store] as the index.
func Example() {
	ctx := context.Background()
	local, err := devnet.Start(ctx, devnet.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer local.Close()
	client, err := chain.NewClient(local.Profile, chain.Options{})
	if err != nil {
		log.Panic(err)
	}

	router := routing.New(client, local.Profile, nil)
	router.AddPools(routing.ExtraPool{Pool: local.Pools["ETH/USDG v4 500"]}, routing.ExtraPool{Pool: local.Pools["WETH/USDG v3 500"]})
	eth, usdg := local.Tokens["ETH"], local.Tokens["USDG"]
	quote, err := router.Quote(ctx, routing.Request{TokenIn: eth.Address, TokenOut: usdg.Address, Amount: eth.Amount(100)})
	if err != nil {
		log.Panic(err)
	}
	for _, path := range quote.Paths {
		fmt.Println(path.Hops[0].Pool.Protocol)
	}
	// Unordered output:
	// v3
	// v4
}
