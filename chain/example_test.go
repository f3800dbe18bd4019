package chain_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/fakechain"
)

// Count the v3 pools of a chain, newest first, in ranges that suit the endpoint.
func Example() {
	// This stands in for a provider. With a real one, use chain.Robinhood() as it is.
	history := fakechain.New(fakechain.Config{Blocks: 50_000, Pools: 1000})
	provider := httptest.NewServer(fakechain.NewServer(history, fakechain.Faults{MaxRange: 2000}))
	defer provider.Close()
	profile := history.Profile()
	profile.RPCURLs = []string{provider.URL}

	ctx := context.Background()
	client, err := chain.NewClient(profile, chain.Options{})
	if err != nil {
		log.Fatal(err)
	}
	var head chain.Header
	if err := client.Do(ctx, chain.HeaderAt(chain.Latest, &head)); err != nil {
		log.Fatal(err)
	}

	pools := 0
	filter := chain.Filter{Addresses: []common.Address{profile.Contracts.V3Factory.Address}}
	for next := head.Number + 1; next > profile.StartBlock; {
		page, err := client.Background().Logs(ctx, filter, profile.StartBlock, next-1)
		if err != nil {
			log.Fatal(err)
		}
		pools += len(page.Logs)
		next = page.From
	}
	fmt.Println(pools, "pools in", head.Number, "blocks")
	// Output: 40 pools in 50000 blocks
}
