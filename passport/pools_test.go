package passport_test

import (
	"database/sql"
	"math/big"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/uniswap"
)

// launchpad is a hook whose platform takes 20 bps.
type launchpad struct {
	*world
	address common.Address
	pools   int32
}

func (w *world) flatFee(bps int) common.Address {
	return w.deploy("FlatFee", 0, big.NewInt(int64(bps)))
}

func newLaunchpad(t *testing.T) *launchpad {
	w := newWorld(t)
	return &launchpad{world: w, address: w.deploy("Launchpad", uniswap.AfterSwap|uniswap.AfterSwapReturnDelta, w.manager(), w.flatFee(20))}
}

func (l *launchpad) configure(pool uniswap.Pool, module common.Address, quota, launchSeconds int64) {
	require.NoError(l, l.chain.Transact(l.Context(), l.address, "configure(bytes32,address,uint256,uint256)",
		pool.ID(), module, big.NewInt(quota), big.NewInt(launchSeconds)))
}

func (l *launchpad) launch(module common.Address, quota, launchSeconds int64) uniswap.Pool {
	l.pools++
	pool := l.addHook(l.address, devnet.PoolSpec{Fee: 3000, TickSpacing: 10 * l.pools, DepthUSD: 1e6})
	l.configure(pool, module, quota, launchSeconds)
	return pool
}

// verdict reads a pool's row of v_pool_verdicts as "verdict take lp-fee".
func (w *world) verdict(pool uniswap.Pool) string {
	return w.column(`SELECT printf('%s %d %d', verdict, take_bps, lp_fee_bps) FROM v_pool_verdicts WHERE pool_id = ?`, pool.String())[0]
}

func (w *world) recheckPool(i *passport.Inspector, pool uniswap.Pool) passport.PoolStanding {
	check, err := i.Recheck(w.Context(), w.head().Number, nil, pool.Key)
	require.NoError(w, err)
	return check.Pools[pool.ID()]
}

func (w *world) exec(statement string, args ...any) {
	db, err := sql.Open("sqlite", w.store.Path())
	require.NoError(w, err)
	defer db.Close()
	_, err = db.ExecContext(w.Context(), statement, args...)
	require.NoError(w, err)
}

func TestEachPoolOfALaunchpadHasItsOwnVerdict(t *testing.T) {
	l := newLaunchpad(t)
	ordinary := l.launch(common.Address{}, 0, 0)
	l.run()
	score := l.standing(l.address).Score

	costly, limited := l.launch(l.flatFee(5000), 0, 0), l.launch(common.Address{}, 1e18, 0)
	young, cheat := l.launch(common.Address{}, 0, 600), l.launch(l.deploy("FeeByChance", 0), 0, 0)
	l.run()
	assert.Equal(t, []string{"clean 20 30", "clean 5020 30", "restricted 20 30", "clean 7020 30", "cheats 1220 30"},
		[]string{l.verdict(ordinary), l.verdict(costly), l.verdict(limited), l.verdict(young), l.verdict(cheat)})
	standing := l.standing(l.address)
	assert.Equal(t, passport.Match, standing.Status, standing.Reason)
	assert.Equal(t, new(20), standing.TakeBps)
	assert.GreaterOrEqual(t, *standing.Score, *score, "no single pool marks the hook")
	assert.Equal(t, map[string]int{"clean": 3, "restricted": 1, "cheats": 1}, l.passport(l.address).Activity.Verdicts)

	l.configure(limited, common.Address{}, 0, 0)
	l.after(11 * time.Minute)
	assert.Equal(t, []string{"clean 20 30", "clean 20 30"}, []string{l.verdict(limited), l.verdict(young)}, "probed again soon")
}

func TestHookWithNoCleanPoolWaitsOnlyForOne(t *testing.T) {
	l := newLaunchpad(t)
	cheat := l.launch(l.deploy("FeeByChance", 0), 0, 0)
	l.run()
	assert.Equal(t, passport.VeryHigh, l.standing(l.address).Rating)
	l.launch(common.Address{}, 0, 0)
	l.run()
	assert.Equal(t, passport.Match, l.standing(l.address).Status)
	assert.Equal(t, passport.Cheats, l.recheckPool(l.server(), cheat).Verdict)
}

func TestPoolWithoutAVerdictIsProbedOnTheSpot(t *testing.T) {
	l := newLaunchpad(t)
	l.launch(common.Address{}, 0, 0)
	l.run()
	server := l.server()
	for want, module := range map[passport.Verdict]common.Address{passport.Clean: l.flatFee(80), passport.Cheats: l.deploy("FeeByChance", 0)} {
		pool := l.launch(module, 0, 0)
		stored, err := server.PoolStanding(t.Context(), pool.Key)
		require.NoError(t, err)
		assert.True(t, stored.Pending && !stored.Tradable())
		assert.Equal(t, want, l.recheckPool(server, pool).Verdict)

		l.endpoint.Reset()
		assert.Equal(t, want, l.recheckPool(server, pool).Verdict)
		assert.Equal(t, 1, l.endpoint.Counts().Requests, "and then remembered")
	}
}

func TestPinsCoverModules(t *testing.T) {
	l := newLaunchpad(t)
	first := l.flatFee(30)
	other, pool := l.launch(first, 0, 0), l.launch(first, 0, 0)
	l.run()
	hook := func() passport.Status { return l.recheck(l.server(), l.address).Hooks[l.address].Status }

	l.configure(pool, l.flatFee(40), 0, 0)
	assert.Contains(t, l.recheckPool(l.server(), pool).Reason, "indexer pin accept "+text.Hex(l.address))
	l.configure(pool, first, 0, 0)
	l.run()
	assert.Equal(t, []string{"clean 50 30", "unknown 50 30"}, []string{l.verdict(other), l.verdict(pool)}, "although only a server saw it")
	assert.Equal(t, passport.Match, hook(), "what belongs to one pool counts against that pool")

	l.configure(other, l.flatFee(60), 0, 0)
	l.after(time.Hour)
	assert.Equal(t, []string{"code-changed", "code-changed"}, l.alerts())
	require.NoError(t, l.accept(l.address))
	assert.Equal(t, []string{"clean 80 30", "clean 50 30"}, []string{l.verdict(other), l.verdict(pool)})

	require.NoError(t, l.chain.Transact(t.Context(), l.address, "setPlatform(address)", l.flatFee(25)))
	assert.Equal(t, passport.Changed, hook())
	require.NoError(t, l.accept(l.address))
	assert.Equal(t, passport.Match, hook())
	assert.Equal(t, "clean 55 30", l.verdict(pool))
}

func TestPinsCoverEachSlotThatNamesOneModule(t *testing.T) {
	l := newLaunchpad(t)
	module := l.flatFee(10)
	setPlatform := func(platform common.Address) {
		require.NoError(t, l.chain.Transact(t.Context(), l.address, "setPlatform(address)", platform))
	}
	hook := func() passport.Status { return l.recheck(l.server(), l.address).Hooks[l.address].Status }
	setPlatform(module)
	pool := l.launch(module, 0, 0)
	l.run()

	l.configure(pool, l.flatFee(40), 0, 0)
	assert.Contains(t, l.recheckPool(l.server(), pool).Reason, "moved from "+text.Hex(module))
	assert.Equal(t, passport.Match, hook())
	setPlatform(l.flatFee(40))
	assert.Equal(t, passport.Changed, hook())
}

func TestModuleWhereThereWasNoneIsAChange(t *testing.T) {
	l := newLaunchpad(t)
	pool := l.launch(common.Address{}, 0, 0)
	l.run()
	l.configure(pool, l.flatFee(10), 0, 0)
	l.after(day + time.Minute)
	assert.Contains(t, l.recheckPool(l.server(), pool).Reason, "named no contract")
}

func TestQuoteSeesAModuleWhereThereWasNone(t *testing.T) {
	l := newLaunchpad(t)
	pool, limited := l.launch(common.Address{}, 0, 0), l.launch(common.Address{}, 0, 0)
	l.run()
	server, module := l.server(), l.flatFee(10)

	// A quota of this size looks like an address.
	require.NoError(t, l.chain.Transact(t.Context(), l.address, "configure(bytes32,address,uint256,uint256)",
		limited.ID(), common.Address{}, new(big.Int).Lsh(common.Big1, 159), common.Big0))
	assert.True(t, l.recheckPool(server, limited).Tradable(), "an ordinary write is no change")
	l.endpoint.Reset()
	assert.True(t, l.recheckPool(server, limited).Tradable())
	assert.Equal(t, 1, l.endpoint.Counts().Requests, "and is probed once")

	l.configure(pool, module, 0, 0)
	assert.Contains(t, l.recheckPool(server, pool).Reason, "named no contract")
	assert.False(t, l.recheckPool(l.server(), pool).Tradable(), "in a restarted server")
	l.run()
	assert.Equal(t, []string{"code-changed"}, l.alerts())
	review, err := l.indexer.Review(t.Context(), l.address)
	require.NoError(t, err)
	assert.Equal(t, text.Hex(module), review.Present[len(review.Present)-1].Address)
	require.NoError(t, review.Accept(t.Context()))
	assert.Equal(t, passport.Clean, l.recheckPool(server, pool).Verdict)
}

func TestQuoteSeesAModulePackedBesideOtherValues(t *testing.T) {
	w := newWorld(t)
	var pools []uniswap.Pool
	for range 3 {
		pools = append(pools, w.addHook(w.deploy("PackedModules", uniswap.BeforeSwap, w.manager()), usualPool))
	}
	w.run()
	server, module := w.server(), w.flatFee(10)
	w.recheck(server) // learns what the endpoint can do
	for which, pool := range pools {
		require.NoError(t, w.chain.Transact(t.Context(), pool.Key.Hooks, "setNeighbours(uint88)", new(big.Int).Lsh(common.Big1, 87)))
		w.endpoint.Reset()
		assert.True(t, w.recheckPool(server, pool).Tradable(), which)
		assert.Equal(t, 1, w.endpoint.Counts().Requests, "a neighbour costs no probe")

		require.NoError(t, w.chain.Transact(t.Context(), pool.Key.Hooks, "setModule(uint256,address)", which, module))
		assert.Contains(t, w.recheckPool(server, pool).Reason, "named no contract", which)
	}
}

func TestOlderPinsWidenAndOlderFailuresAreJudgedAgain(t *testing.T) {
	l := newLaunchpad(t)
	l.launch(common.Address{}, 0, 0)
	l.run()
	// What the conversion from format 1 leaves.
	l.exec(`
		UPDATE pins SET pinned = json_remove(pinned, '$.callees'), seen = json_remove(seen, '$.callees'), status = iif(name = '', 'new', status);
		UPDATE probes SET outcome = 'failed', sell_blocked = 1, findings = NULL;
		DELETE FROM pool_verdicts;
		UPDATE schedule SET probe_due = 1`)
	l.run()
	p := l.passport(l.address)
	assert.Equal(t, passport.Match, p.Pin.Status)
	assert.Equal(t, new(false), p.Behavior.SellBlocked)
	assert.Len(t, p.Proxy.Contracts, 1)
	assert.NotContains(t, l.events(l.address), "changed")
}

func TestPinCoversTheFacetsOfAProfileToken(t *testing.T) {
	const paused = uint32(0x5c975abb)
	w := newWorld(t)
	usdg := w.profile.Contracts.USDG.Address
	require.NoError(t, w.chain.Upgrade(t.Context(), usdg, w.deploy("Faceted", 0)))
	setFacet := func() {
		require.NoError(t, w.chain.Transact(t.Context(), usdg, "setFacet(uint32,address)", paused, w.flatFee(0)))
	}
	setFacet()
	w.run()
	require.Empty(t, changedNames(w.recheck(w.server())))
	setFacet()
	assert.Equal(t, []string{"usdg"}, changedNames(w.recheck(w.server())))
	require.NoError(t, w.accept(usdg))
	assert.Empty(t, changedNames(w.recheck(w.server())))
}

func TestWorseFillEndsTrustUntilAReorgUndoesIt(t *testing.T) {
	l := newLaunchpad(t)
	l.launch(l.flatFee(10), 0, 0)
	ambushed, lone := l.launch(l.flatFee(10), 0, 0), l.chain.Hooks["owner-fee"]
	cheat := l.chain.Hooks["gas-price"]
	l.date(l.index(lone.Pools[0], cheat.Pools[0]), 2*day)
	l.run()
	tx := common.Hash{0xab}
	fill := func(n int, pool uniswap.Pool, verdict string) {
		l.exec(`INSERT INTO fills (block, log_index, time, tx_hash, pool_id, hook, account, sender, verdict, detail, gap_bps, fee)
			VALUES (1, ?, ?, ?, ?, ?, x'', x'', ?, '', 900, 0)`, n, l.head().Time, tx[:], pool.String(), pool.Key.Hooks[:], verdict)
	}
	fill(0, ambushed, "as_quoted")
	fill(1, ambushed, "as_quoted")
	assert.Contains(t, l.passport(l.address).Behavior.Summary, "2 fills audited, none worse than quoted")

	fill(4, cheat.Pools[0], "as_quoted")
	assert.Equal(t, 1, l.passport(cheat.Address).Fills.Audited)
	assert.NotContains(t, l.passport(cheat.Address).Behavior.Summary, "audited", "it failed a probe")

	fill(2, ambushed, "worse")
	fill(3, lone.Pools[0], "worse")
	l.run()
	assert.Contains(t, l.recheckPool(l.server(), ambushed).Reason, tx.Hex())
	assert.Equal(t, passport.Match, l.standing(l.address).Status)
	p := l.passport(lone.Address)
	assert.Equal(t, passport.VeryHigh, p.Risk.Rating)
	assert.Equal(t, tx.Hex(), p.Fills.Latest[0].TxHash)
	assert.Contains(t, p.Behavior.Summary, "1 fill audited, 1 worse than quoted")
	assert.Equal(t, []string{"fill-worse", "fill-worse"}, l.alerts())

	l.exec(`DELETE FROM fills`)
	l.run()
	assert.Equal(t, "clean 30 30", l.verdict(ambushed))
	assert.Equal(t, passport.Match, l.standing(lone.Address).Status)
}
