package passport_test

import (
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

func TestYoungHookIsPinnedWhenItComesOfAge(t *testing.T) {
	w := newWorld(t, "young")
	hook := w.hook("young")
	w.run()
	w.after(22 * time.Hour)
	assert.Equal(t, passport.New, w.standing(hook).Status)
	assert.Contains(t, w.standing(hook).Reason, "too young until")
	w.after(time.Hour + time.Minute)
	assert.Equal(t, []string{"seen", "pinned"}, w.events(hook))
}

func TestShorterWaysToAge(t *testing.T) {
	for name, shorten := range map[string]func(*world){
		"a shorter trust age": func(w *world) { w.options.TrustAge = 30 * time.Minute; w.restart() },
		"no trust age":        func(w *world) { w.options.TrustAge = -1; w.restart() },
		"acceptance":          func(w *world) { require.NoError(w, w.accept(w.hook("young"))) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "young")
			w.run()
			shorten(w)
			w.run()
			assert.Equal(t, passport.Match, w.standing(w.hook("young")).Status)
		})
	}
}

func TestAYoungHookSaysFromWhenItIsTrustedOnceItIsDated(t *testing.T) {
	w := newWorld(t)
	block := w.index(w.chain.Hooks["fee"].Pools...)
	w.run()
	w.date(block, 3600)
	w.run()
	assert.Contains(t, w.standing(w.hook("fee")).Reason, "too young until")
}

func TestUnknownAgeIsNotOldEnough(t *testing.T) {
	w := newWorld(t)
	block := w.index(w.chain.Hooks["fee"].Pools...)
	w.run()
	assert.Contains(t, w.standing(w.hook("fee")).Reason, "not known yet")
	w.date(block, 2*day)
	w.run()
	assert.Equal(t, passport.Match, w.standing(w.hook("fee")).Status, "without waiting for the next probe")
}

func TestSharedCheatIsRememberedFor30Days(t *testing.T) {
	l := newLaunchpad(t)
	pool := l.launch(common.Address{}, 0, 0)
	l.run()
	setPlatform := func(module common.Address) {
		require.NoError(t, l.chain.Transact(t.Context(), l.address, "setPlatform(address)", module))
		require.NoError(t, l.accept(l.address))
	}
	setPlatform(l.deploy("FeeByChance", 0))
	caughtAt := l.head().Number
	l.after(29 * day)
	assert.Equal(t, []string{"probe-failed"}, l.alerts())

	l.restart()
	setPlatform(l.flatFee(20))
	p := l.passport(l.address)
	assert.Equal(t, passport.New, p.Pin.Status, "neither other code nor acceptance overrides a failed probe")
	assert.Equal(t, passport.VeryHigh, p.Risk.Rating)
	assert.GreaterOrEqual(t, p.Risk.Rules[0].Block, caughtAt)
	assert.Equal(t, 10, p.Behavior.Cheats[0].OneIn)

	l.after(29 * day)
	assert.Equal(t, passport.New, l.standing(l.address).Status)
	l.after(8 * day)
	assert.Equal(t, passport.Match, l.standing(l.address).Status)
	assert.Equal(t, "clean 20 30", l.verdict(pool))
}

func TestClosedPoolEarnsNoTrustAndLosesNone(t *testing.T) {
	w := newWorld(t, "closed")
	hook := w.hook("closed")
	w.run()
	require.NoError(t, w.accept(hook))
	assert.Contains(t, w.standing(hook).Reason, "has passed no probe")

	require.NoError(t, w.chain.SetOpen(t.Context(), hook, true))
	w.after(8 * day)
	require.NoError(t, w.chain.SetOpen(t.Context(), hook, false))
	w.after(2 * day)
	assert.Equal(t, passport.Match, w.standing(hook).Status)
	w.after(30 * day)
	assert.Equal(t, passport.New, w.standing(hook).Status, "a pass does not last for ever")
	assert.Empty(t, w.alerts())
}

// trade indexes swaps of a pool at these fees, and ranks the hooks.
func (w *world) trade(fees map[common.Hash][]uint32) {
	head := w.head()
	batch := &ingest.Batch{Range: store.Range{From: head.Number, To: head.Number}, Streams: []store.Stream{store.Swaps}, Head: &head}
	for pool, list := range fees {
		for _, fee := range list {
			origin := ingest.Origin{Block: head.Number, Index: uint32(len(batch.Swaps)), Time: head.Time}
			batch.Swaps = append(batch.Swaps, ingest.Swap{Origin: origin, Swap: uniswap.Swap{PoolID: pool, Fee: fee}})
		}
	}
	require.NoError(w, ingest.Into(w.store).Apply(w.Context(), batch))
	require.NoError(w, ingest.Into(w.store).Rank(w.Context()))
}

func TestBusyHookIsProbedHourly(t *testing.T) {
	w := newWorld(t, "owner-fee")
	hook := w.chain.Hooks["owner-fee"]
	w.trade(map[common.Hash][]uint32{hook.Pools[0].ID(): {500, 12_550, 3000}})
	w.run()
	assert.Equal(t, &passport.FeeRange{MinBps: 5, MaxBps: 125.5}, w.passport(hook.Address).Behavior.FeeSeen)

	for _, fee := range []int{900, 20} {
		require.NoError(t, w.chain.SetFee(t.Context(), hook.Address, fee))
		w.after(time.Hour)
		b := w.passport(hook.Address).Behavior
		assert.Equal(t, []*int{&fee, new(900)}, []*int{b.TakeBps, b.PeakTakeBps})
	}
}

func TestIdleHookThatWakesIsProbedSooner(t *testing.T) {
	w := newWorld(t, "fee")
	w.run()
	w.trade(map[common.Hash][]uint32{w.chain.Hooks["fee"].Pools[0].ID(): {500}})
	w.after(time.Hour)
	w.after(time.Hour + time.Minute)
	assert.Equal(t, []string{"clean", "clean"}, w.column(`SELECT outcome FROM v_probes`))
}

func TestNothingDueCostsNoRequest(t *testing.T) {
	w := newWorld(t, "fee")
	w.run()
	w.endpoint.Reset()
	more, err := w.indexer.RunProbes(t.Context())
	require.NoError(t, err)
	assert.False(t, more)
	assert.Zero(t, w.endpoint.Counts().Requests)
}

func TestPinHistorySurvivesAReorg(t *testing.T) {
	w := newWorld(t, "proxy-1967")
	hook := w.chain.Hooks["proxy-1967"]
	w.run()
	_, err := w.chain.UpgradeHook(t.Context(), hook, 40)
	require.NoError(t, err)
	w.after(2 * time.Hour)

	require.NoError(t, ingest.Into(w.store).Rewind(t.Context(), 1))
	require.NoError(t, ingest.Into(w.store).Prune(t.Context(), store.Range{To: w.head().Number}))
	require.Empty(t, w.column(`SELECT hook FROM v_hooks`))
	w.date(w.index(hook.Pools...), 2*day)
	w.run()
	assert.Equal(t, []string{"changed"}, w.column(`SELECT pin_status FROM v_hooks`))
	assert.Equal(t, []string{"seen", "pinned", "changed"}, w.events(hook.Address))
}
