package app_test

import (
	"context"
	"log/slog"
	"math/big"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/app"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

const (
	requestBudget = 100
	// indexerShare is where the indexer is held, so that the count does not depend
	// on how far the backfill runs on while the quote is made.
	indexerShare = 60
	// deadPools come after the old ones, one a block. At one log a reply, the
	// backfill cannot get past them within the budget.
	deadPools = requestBudget + 5
)

// scaledOfficial keeps the official endpoint's proportions: fifteen of its widest
// ranges span the chain, and it is the cap on logs that slows the pool backfill.
func scaledOfficial(head uint64) fakechain.Faults {
	f := fakechain.Official()
	f.MaxRange, f.MaxRangeSeveral, f.MaxRangeNoAddress, f.MaxLogs = head/15, 1, 1, 1
	return f
}

type oldMarket struct {
	*devnet.Chain
	tokens [2]devnet.Token
	pools  [2]uniswap.Pool // each of a token and USDG; the PositionManager knows only the first
	opened uint64
}

func newOldMarket(t *testing.T) (m oldMarket) {
	ctx := t.Context()
	m.Chain = devnettest.Start(t, devnet.Options{Bare: true})
	usdg := m.Tokens["USDG"]
	var err error
	for i, symbol := range []string{"LISTED", "UNLISTED"} {
		m.tokens[i], err = m.NewToken(ctx, devnet.Token{Symbol: symbol, Decimals: 18})
		require.NoError(t, err)
		m.pools[i], err = m.NewPool(ctx, devnet.PoolSpec{A: m.tokens[i], B: usdg, Fee: 2345, TickSpacing: 47, DepthUSD: 1e6, Unlisted: i == 1})
		require.NoError(t, err)
	}
	m.opened, err = m.Eth.BlockNumber(ctx)
	require.NoError(t, err)
	for i := range uint32(deadPools) {
		_, err := m.NewPool(ctx, devnet.PoolSpec{A: m.Tokens["ETH"], B: usdg, Fee: 10_001 + i, Unlisted: true})
		require.NoError(t, err)
	}
	require.NoError(t, m.Advance(ctx, 90*24*time.Hour))
	m.swapThrough(t, m.tokens[0].Amount(10))
	return m
}

// swapThrough really trades the first token for the second.
func (m oldMarket) swapThrough(t *testing.T, amount *big.Int) *big.Int {
	for i, input := range []devnet.Token{m.tokens[0], m.Tokens["USDG"]} {
		var err error
		amount, err = m.Swap(t.Context(), m.pools[i], m.pools[i].Key.Currency0 == input.Address, amount)
		require.NoError(t, err)
	}
	return amount
}

// ration passes on the indexer's share of requests, and holds the rest.
type ration struct {
	next  http.RoundTripper
	asked atomic.Int64
	// ready is asked before each request, and readyAfter counts those before its first yes.
	ready      func() bool
	readyAfter atomic.Int64
}

func (r *ration) RoundTrip(request *http.Request) (*http.Response, error) {
	n := r.asked.Add(1)
	if r.readyAfter.Load() == 0 && r.ready() {
		r.readyAfter.CompareAndSwap(0, n-1)
	}
	if n > indexerShare {
		<-request.Context().Done()
		return nil, request.Context().Err()
	}
	return r.next.RoundTrip(request)
}

func TestANewIndexQuotesThroughOldPoolsWithinAHundredRequests(t *testing.T) {
	m := newOldMarket(t)
	head, err := m.Eth.BlockNumber(t.Context())
	require.NoError(t, err)
	provider := fakechain.NewProxy(m.URL, scaledOfficial(head))
	endpoint := httptest.NewServer(provider)
	defer endpoint.Close()
	profile := *m.Profile
	profile.RPCURLs = []string{endpoint.URL}

	dir := t.TempDir()
	index, err := store.Open(t.Context(), filepath.Join(dir, "index.db"), &profile)
	require.NoError(t, err)
	defer index.Close()
	share := &ration{next: provider, ready: func() bool {
		return !slices.ContainsFunc(m.pools[:], func(want uniswap.Pool) bool {
			pool, _, err := index.Pool(t.Context(), want.ID())
			return err != nil || pool.Key != want.Key
		})
	}}
	defer runIndexer(t, &profile, index, share)()
	require.Eventually(t, func() bool { return provider.Counts().Requests == indexerShare }, 2*time.Minute, 10*time.Millisecond)

	book, err := ledger.Open(filepath.Join(dir, "ledger"))
	require.NoError(t, err)
	spending := app.Spending{Profile: &profile, Policy: policy.Default(&profile), Ledger: book}
	market, err := app.OpenMarket(t.Context(), settings.Chain{DB: index.Path()}, spending, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	defer market.Close()
	result, err := market.Trade.Quote(t.Context(), trade.Order{TokenIn: m.tokens[0].Address.Hex(), TokenOut: m.tokens[1].Address.Hex(), Amount: "100"})
	require.NoError(t, err)

	requests := provider.Counts().Requests
	t.Logf("the indexer had both pools after %d requests, and a new server's quote took %d", share.readyAfter.Load(), requests-indexerShare)
	assert.LessOrEqual(t, requests, requestBudget)
	assert.Equal(t, units.Format(m.swapThrough(t, m.tokens[0].Amount(100)), 18), result.Quote.AmountOut)
	status, err := index.Status(t.Context())
	require.NoError(t, err)
	assert.Equal(t, m.opened, status.Missing(store.V4Pools).Within(1, m.opened).Blocks(), "the backfill has not come to the old pools")
}

// runIndexer does what "indexer run" does, until the function that it returns is called.
func runIndexer(t *testing.T, profile *chain.Profile, index *store.Store, transport http.RoundTripper) (stop func()) {
	client, err := chain.NewClient(profile, chain.Options{Transport: transport, Timeout: time.Minute})
	require.NoError(t, err)
	x, err := indexer.New(client, profile, index, indexer.Options{Inspector: passport.NewInspector(client.Background(), profile, index, passport.Options{})})
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- x.Run(ctx) }()
	return func() {
		cancel()
		assert.NoError(t, <-done)
	}
}
