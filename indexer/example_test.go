package indexer_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/store"
)

// This catches up once with a synthetic chain. A real program would use
// [chain.Robinhood] and [chain.NewClient], and call Run to keep following.
func Example() {
	ctx := context.Background()
	synthetic := fakechain.New(fakechain.Config{Blocks: 3000, Pools: 80, Swaps: 600})
	profile := synthetic.Profile()
	client := fakechain.Connect(profile, chain.Options{}, fakechain.NewServer(synthetic, fakechain.Faults{}))

	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	index, err := store.Open(ctx, filepath.Join(dir, "index.db"), profile)
	if err != nil {
		log.Panic(err)
	}
	defer index.Close()

	x, err := indexer.New(client, profile, index, indexer.Options{})
	if err != nil {
		log.Panic(err)
	}
	if err := x.Once(ctx); err != nil {
		log.Panic(err)
	}
	status, err := index.Status(ctx)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(status.Swaps, "swaps up to block", status.HeadBlock)
	// Output: 600 swaps up to block 3000
}
