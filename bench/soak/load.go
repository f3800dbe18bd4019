package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/hookline/hookline/internal/testkit/fakechain"
)

// worker is one source of load. An error of its step ends the soak.
type worker struct {
	every time.Duration
	step  func(ctx context.Context, n int) error
}

// tally counts requests, whose failures are judged at the end.
type tally struct{ made, failed atomic.Int64 }

func (t *tally) count(err error) {
	t.made.Add(1)
	if err != nil && t.failed.Add(1) <= 10 {
		fmt.Println("error:", err)
	}
}

func (s *soak) workers() []worker {
	return []worker{
		{time.Second / fakechain.BlocksPerSecond, s.mineSynthetic},
		{2 * time.Second, s.mineAnvil},
		{3 * time.Second, s.quote},
		{time.Second, s.reader(s.busy, 0)},
		{5 * time.Second, s.reader(s.busy, 3*time.Second)},
		{2 * time.Second, s.reader(s.real, 0)},
	}
}

// mineSynthetic mines a block, and about every ten seconds replaces up to twenty.
func (s *soak) mineSynthetic(_ context.Context, n int) error {
	if n%97 == 0 {
		s.synthetic.Reorg(uint64(1 + n%20))
	}
	s.synthetic.Mine(1)
	return nil
}

// mineAnvil mines a swap. Once a minute it first mines another, and drops it.
func (s *soak) mineAnvil(ctx context.Context, n int) error {
	if n%30 == 5 {
		if err := s.orphanSwap(ctx); err != nil {
			return err
		}
	}
	return s.swap(ctx, n%2 == 0)
}

func (s *soak) swap(ctx context.Context, sellETH bool) error {
	in := s.anvil.Tokens["USDG"]
	if sellETH {
		in = s.anvil.Tokens["ETH"]
	}
	_, err := s.anvil.Swap(ctx, s.anvil.Pools["ETH/USDG v4 500"], sellETH, in.Worth(1000))
	return err
}

func (s *soak) orphanSwap(ctx context.Context) error {
	head, err := s.anvil.Head(ctx)
	if err != nil {
		return err
	}
	before, err := s.anvil.Snapshot(ctx)
	if err != nil {
		return err
	}
	if err := s.swap(ctx, true); err != nil {
		return err
	}
	time.Sleep(1500 * time.Millisecond) // for the indexer to store it
	if err := s.anvil.Revert(ctx, before); err != nil {
		return err
	}
	return s.anvil.Advance(ctx, max(0, time.Since(time.Unix(int64(head.Time), 0)))) // Revert set the clock back
}

func (s *soak) quote(ctx context.Context, n int) error {
	out := s.anvil.Tokens[[]string{"USDG", "NVDA", "HOOKED"}[n%3]]
	_, err := s.mcp.fetch(ctx, "/api/v1/quote", fmt.Sprintf(`{"tokenIn": "ETH", "tokenOut": %q, "amount": "0.%02d"}`, out.Address, 1+n%99))
	s.quotes.count(err)
	return nil
}

var queries = []string{
	`SELECT * FROM v_hook_ranks LIMIT 20`,
	`SELECT * FROM v_swaps ORDER BY block_number DESC, log_index DESC LIMIT 500`,
	`SELECT * FROM v_pools ORDER BY swaps DESC LIMIT 20`,
	`SELECT hook, sum(swaps) FROM v_hook_hours GROUP BY 1`,
	`SELECT pool_id, sum(usd) FROM v_swaps WHERE block_number > (SELECT head_block - 3000 FROM v_status) GROUP BY 1`,
}

// reader queries an index as a researcher's notebook does, and keeps each
// transaction open for a while, which holds back SQLite's checkpoints.
func (s *soak) reader(f *follower, hold time.Duration) func(context.Context, int) error {
	return func(ctx context.Context, n int) error {
		tx, err := f.db.BeginTx(ctx, nil)
		if err == nil {
			err = drain(ctx, tx, queries[n%len(queries)])
			time.Sleep(hold)
			err = errors.Join(err, tx.Rollback())
		}
		s.queries.count(err)
		return nil
	}
}

func drain(ctx context.Context, tx *sql.Tx, query string) error {
	rows, err := tx.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	found := false
	for rows.Next() {
		found = true
	}
	if err := rows.Err(); err != nil || found {
		return err
	}
	return fmt.Errorf("no rows for %s", query)
}
