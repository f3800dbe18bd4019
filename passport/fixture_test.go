package passport_test

import (
	"context"
	"database/sql"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

const day = 24 * time.Hour

var usualPool = devnet.PoolSpec{Fee: 3000, DepthUSD: 1e6}

// world is the zoo's chain, an index of some of its hooks, and an indexer's Inspector.
type world struct {
	*testing.T
	chain   *devnet.Chain
	profile *chain.Profile
	// endpoint stands between every Inspector and the chain.
	endpoint *fakechain.Server
	options  passport.Options
	store    *store.Store
	indexer  *passport.Inspector
	// blocks counts the blocks of the index, each of which creates one hook's pools.
	blocks uint64
}

// newWorld indexes the named hooks of the zoo. They are old unless the zoo says otherwise.
func newWorld(t *testing.T, hooks ...string) *world {
	c := devnettest.Isolated(t, devnet.Options{Zoo: true})
	profile := *c.Profile
	s, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "index.db"), &profile)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	w := &world{T: t, chain: c, profile: &profile, store: s, endpoint: fakechain.NewProxy(c.URL, fakechain.Faults{})}
	for _, name := range hooks {
		hook, age := c.Hooks[name], 2*day
		require.NotEmpty(t, hook.Pools, name)
		if hook.Young {
			age = time.Hour
		}
		w.date(w.index(hook.Pools...), age)
	}
	require.NoError(t, c.Mine(t.Context(), len(hooks))) // past the index's blocks
	w.restart()
	return w
}

func zooNames(t *testing.T) []string {
	return slices.Sorted(maps.Keys(devnettest.Shared(t, devnet.Options{Zoo: true}).Hooks))
}

// index adds pools, and returns the block that the index takes for their creation.
func (w *world) index(pools ...uniswap.Pool) uint64 {
	w.blocks++
	batch := &ingest.Batch{Range: store.Range{From: w.blocks, To: w.blocks}, Streams: []store.Stream{store.V4Pools}}
	for _, pool := range pools {
		batch.Pools = append(batch.Pools, ingest.NewPool{Pool: pool, Block: w.blocks})
	}
	require.NoError(w, ingest.Into(w.store).Apply(w.Context(), batch))
	return w.blocks
}

func (w *world) date(block uint64, age time.Duration) {
	require.NoError(w, ingest.Into(w.store).SaveFirstTimes(w.Context(), map[uint64]uint64{block: w.head().Time - uint64(age.Seconds())}))
}

// poolOf makes a spec that of a hook's pool of ETH and, by default, ZOO.
func (w *world) poolOf(hook common.Address, spec devnet.PoolSpec) devnet.PoolSpec {
	if spec.B.Symbol == "" {
		spec.B = w.chain.Tokens["ZOO"]
	}
	spec.A, spec.Hook = w.chain.Tokens["ETH"], hook
	return spec
}

// addHook opens and indexes an old pool.
func (w *world) addHook(hook common.Address, spec devnet.PoolSpec) uniswap.Pool {
	pool, err := w.chain.NewPool(w.Context(), w.poolOf(hook, spec))
	require.NoError(w, err)
	w.date(w.index(pool), 2*day)
	return pool
}

// deploy puts a contract of testdata/Hooks.sol at an address with these flags.
func (w *world) deploy(contract string, flags uniswap.Flags, args ...any) common.Address {
	artifact, err := devnet.Compile(w.Context(), "testdata/Hooks.sol:"+contract)
	require.NoError(w, err)
	address, err := w.chain.Deploy(w.Context(), w.chain.HookAddress(flags), artifact, args...)
	require.NoError(w, err)
	return address
}

func (w *world) manager() common.Address { return w.profile.Contracts.PoolManager.Address }

func (w *world) setCode(address common.Address, code string) {
	require.NoError(w, w.chain.RPC(w.Context(), nil, "anvil_setCode", address, code))
	require.NoError(w, w.chain.Mine(w.Context(), 1))
}

func (w *world) client() *chain.Client {
	return fakechain.Connect(w.profile, chain.Options{}, w.endpoint)
}

func (w *world) head() chain.Header {
	h, err := w.chain.Head(w.Context())
	require.NoError(w, err)
	return chain.Header{Number: h.Number.Uint64(), Hash: h.Hash(), Time: h.Time}
}

// restart stands for a new indexer process.
func (w *world) restart() {
	w.indexer = passport.NewInspector(w.client(), w.profile, w.store, w.options)
}

// server stands for a new process that only reads the index.
func (w *world) server() *passport.Inspector {
	s, err := store.OpenReader(w.Context(), w.store.Path(), w.profile)
	require.NoError(w, err)
	w.Cleanup(func() { require.NoError(w, s.Close()) })
	return passport.NewInspector(w.client(), w.profile, s, w.options)
}

// run works until nothing is due.
func (w *world) run() {
	w.Helper()
	for range 100 {
		busy := false
		for _, job := range []func(context.Context) (bool, error){w.indexer.CheckPins, w.indexer.RunProbes, w.indexer.LookUpSources} {
			more, err := job(w.Context())
			require.NoError(w, err)
			busy = busy || more
		}
		if !busy {
			return
		}
	}
	w.Fatal("the jobs never run out of work")
}

func (w *world) after(d time.Duration) {
	w.Helper()
	require.NoError(w, w.chain.Advance(w.Context(), d))
	w.run()
}

func (w *world) accept(address common.Address) error {
	review, err := w.indexer.Review(w.Context(), address)
	if err != nil {
		return err
	}
	return review.Accept(w.Context())
}

func (w *world) hook(name string) common.Address { return w.chain.Hooks[name].Address }

func (w *world) standing(hook common.Address) passport.Standing {
	s, err := w.indexer.Standing(w.Context(), hook)
	require.NoError(w, err)
	return s
}

func (w *world) passport(hook common.Address) *passport.Passport {
	p, err := w.indexer.Passport(w.Context(), hook)
	require.NoError(w, err)
	return p
}

func (w *world) recheck(i *passport.Inspector, hooks ...common.Address) passport.Check {
	check, err := i.Recheck(w.Context(), chain.Latest, hooks)
	require.NoError(w, err)
	return check
}

// column runs a query of one column on the index's views.
func (w *world) column(query string, args ...any) (values []string) {
	db, err := sql.Open("sqlite", w.store.Path())
	require.NoError(w, err)
	defer db.Close()
	rows, err := db.QueryContext(w.Context(), query, args...)
	require.NoError(w, err)
	defer rows.Close()
	for rows.Next() {
		var value sql.NullString
		require.NoError(w, rows.Scan(&value))
		values = append(values, value.String)
	}
	require.NoError(w, rows.Err())
	return values
}

func (w *world) events(address common.Address) []string {
	return w.column(`SELECT event FROM v_pin_events WHERE address = lower(?) ORDER BY id`, address.Hex())
}

func (w *world) alerts() (kinds []string) {
	alerts, err := trust.In(w.store).PendingAlerts(w.Context(), 100)
	require.NoError(w, err)
	for _, a := range alerts {
		kinds = append(kinds, a.Kind)
	}
	return kinds
}

func ruleIDs(p *passport.Passport) (ids []string) {
	for _, rule := range p.Risk.Rules {
		ids = append(ids, rule.ID)
	}
	return ids
}
