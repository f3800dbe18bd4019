package passport_test

import (
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/uniswap"
)

func TestChangeThatOnlyAServerSawIsKept(t *testing.T) {
	for name, undone := range map[string]bool{"undone": true, "lasting": false} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "proxy-1967")
			hook := w.chain.Hooks["proxy-1967"]
			w.run()
			server := w.server()
			upgraded, err := w.chain.UpgradeHook(t.Context(), hook, 40)
			require.NoError(t, err)
			w.recheck(server, hook.Address)
			if undone {
				require.NoError(t, w.chain.Upgrade(t.Context(), hook.Address, hook.Implementation))
			}
			pin := w.recheck(w.server(), hook.Address).Hooks[hook.Address]
			assert.Equal(t, passport.Changed, pin.Status, "in a restarted server, with no indexer running")
			assert.Contains(t, pin.Cure, "indexer pin accept "+text.Hex(hook.Address))

			w.restart()
			w.run()
			w.recheck(server, hook.Address)
			w.run()
			assert.Equal(t, []string{"seen", "pinned", "changed"}, w.events(hook.Address))
			assert.Contains(t, w.column(`SELECT reason FROM v_pins WHERE status = 'changed'`)[0], text.Hex(upgraded))
			assert.Equal(t, []string{"code-changed"}, w.alerts())

			require.NoError(t, w.accept(hook.Address))
			assert.Equal(t, passport.Match, w.recheck(server, hook.Address).Hooks[hook.Address].Status)
			w.run()
			assert.Equal(t, passport.Match, w.standing(hook.Address).Status)
		})
	}
}

func TestOnlyTheReviewedCodeIsAccepted(t *testing.T) {
	w := newWorld(t, "proxy-1967")
	hook := w.chain.Hooks["proxy-1967"]
	w.run()
	upgrade := func(fee int) string {
		code, err := w.chain.UpgradeHook(t.Context(), hook, fee)
		require.NoError(t, err)
		return text.Hex(code)
	}
	review := func() *passport.Review {
		review, err := w.indexer.Review(t.Context(), hook.Address)
		require.NoError(t, err)
		return review
	}
	second := upgrade(40)
	shown := review()
	assert.Equal(t, []string{text.Hex(hook.Implementation), second}, []string{shown.Pinned[1].Address, shown.Present[1].Address})
	third := upgrade(50)
	require.NoError(t, shown.Accept(t.Context()))
	w.after(2 * time.Hour)
	assert.Equal(t, []string{"changed " + second}, w.column(`SELECT status || ' ' || implementation FROM v_pins WHERE contract IS NULL`))

	shown = review()
	fourth := upgrade(60)
	w.after(2 * time.Hour)
	assert.ErrorContains(t, shown.Accept(t.Context()), "changed again")
	reason := w.standing(hook.Address).Reason
	assert.Contains(t, reason, "from "+second+" to "+fourth, "the pinned code against the present")
	assert.NotContains(t, reason, third)
}

func TestFailedBeaconCallIsUnknown(t *testing.T) {
	w := newWorld(t)
	beacon := w.deploy("TwoFacedBeacon", 0, w.deploy("Uups", 0, w.manager()))
	pinned, unseen := w.deploy("ZeppelinBeaconProxy", uniswap.BeforeSwap, beacon), w.deploy("ZeppelinBeaconProxy", uniswap.BeforeSwap, beacon)
	w.addHook(pinned, usualPool)
	w.run()
	server := w.server()
	pool, err := w.chain.NewPool(t.Context(), w.poolOf(unseen, usualPool))
	require.NoError(t, err)

	require.NoError(t, w.chain.Transact(t.Context(), beacon, "setBroken(bool)", true))
	w.date(w.index(pool), 2*day)
	check := w.recheck(server, pinned, unseen)
	assert.Equal(t, passport.Unread, check.Hooks[pinned].Status)
	assert.Empty(t, check.ChangedContracts(), "one broken beacon spoils no other pin")
	w.after(2 * day)
	assert.ErrorContains(t, w.accept(pinned), "did not answer")

	require.NoError(t, w.chain.Transact(t.Context(), beacon, "setBroken(bool)", false))
	w.after(2 * time.Hour)
	for _, hook := range []common.Address{pinned, unseen} {
		assert.Equal(t, passport.Match, w.recheck(server, hook).Hooks[hook].Status)
		assert.NotContains(t, w.events(hook), "changed")
	}
	assert.Empty(t, w.alerts())
}
