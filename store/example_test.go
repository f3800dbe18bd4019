package store_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/store"
)

// This creates an index and queries one of its views. To read the index that a
// running indexer keeps, use [store.OpenReader].
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	index, err := store.Open(ctx, filepath.Join(dir, "index.db"), chain.Robinhood())
	if err != nil {
		log.Panic(err)
	}
	defer index.Close()

	rows, err := index.Query(ctx, "SELECT chain_id, pools, swaps FROM v_status", store.QueryLimits{})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(rows.Columns, rows.Values)
	// Output: [chain_id pools swaps] [[4663 0 0]]
}
