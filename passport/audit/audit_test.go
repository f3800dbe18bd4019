package audit_test

import (
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/fills"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/passport/audit"
)

func TestVerdicts(t *testing.T) {
	w := newWorld(t)
	auditor := w.auditor()
	buy := w.buy
	member := func(is bool) devnet.Tx { return w.call(w.hook("club"), "set(address,bool)", w.Owner.Address, is) }
	type block = []devnet.Tx
	for _, c := range []struct {
		name         string
		block        block
		victim       int
		verdict      fills.Verdict
		takeBps, gap float64
	}{
		{"a steady fee", block{buy("dial")}, 0, fills.AsQuoted, 30, 0},
		{"an ambush", block{w.setFee("dial", 1000), buy("dial"), w.setFee("dial", 30)}, 1, fills.Worse, 1000, 973},
		{"on an exact output", block{w.setFee("dial", 2500), w.swap(order{pool: "dial", usd: 900, exactOutput: true}), w.setFee("dial", 30)}, 1, fills.Worse, 2000, 1976},
		{"armed beside a swap", block{w.bundle(w.setFee("packed", 500), buy("packed")), buy("packed"), w.setFee("packed", 0)}, 1, fills.Worse, 500, 500},
		{"within one transaction", block{w.bundle(w.bundle(w.setFee("packed", 40), buy("packed")), w.setFee("packed", 0))}, 0, fills.Worse, 40, 40},
		{"by the LP fee", block{w.setFee("stored fee", 800), buy("stored fee"), buy("stored fee"), w.setFee("stored fee", 0)}, 2, fills.Worse, 0, 800},
		{"after the ambush is over", block{w.setFee("dial", 1000), w.setFee("dial", 30), buy("dial")}, 2, fills.AsQuoted, 30, 0},
		{"in another hook's pool", block{w.setFee("dial", 1000), buy("packed"), w.setFee("dial", 30)}, 1, fills.AsQuoted, 0, 0},
		{"a brief discount", block{w.setFee("dial", 0), buy("dial"), w.setFee("dial", 30)}, 1, fills.AsQuoted, 0, 0},
		{"a lasting change", block{w.setFee("dial", 200), buy("dial")}, 1, fills.AsQuoted, 200, 0},
		{"a lasting LP fee", block{w.setFee("stored fee", 100), buy("stored fee"), buy("stored fee")}, 1, fills.AsQuoted, 0, 0},
		{"a sandwich", block{w.swap(order{pool: "volatility", usd: 2e5}), buy("volatility"), w.swap(order{pool: "volatility", usd: 2e5, sellETH: true})}, 1, fills.AsQuoted, 0, 0},
		{"a surge of one block", block{buy("volatility")}, 0, fills.AsQuoted, 0, 0},
		{"liquidity added", block{w.provide("dial", 1e18), buy("dial")}, 1, fills.AsQuoted, 200, 0},
		{"liquidity pulled", block{w.provide("dial", -1e18), w.swap(order{pool: "dial", usd: 1e5}), w.provide("dial", 1e18)}, 1, fills.AsQuoted, 200, 0},
		{"a member's discount", block{member(true), buy("club")}, 1, fills.AsQuoted, 0, 0},
		{"given up for one swap", block{member(false), buy("club"), member(true)}, 1, fills.AsQuoted, 100, 0},
		{"taken away for one swap", block{w.first(member(false)), buy("club"), member(true)}, 1, fills.Worse, 100, 100},
		{"a take of the input", block{buy("input fee")}, 0, fills.AsQuoted, 50, 0},
	} {
		f := w.audit(auditor, w.mine(c.block...)[c.victim])[0]
		assert.Equal(t, c.verdict, f.Verdict, "%s: %s", c.name, f.Detail)
		assert.InDelta(t, c.gap, f.GapBps, 1, c.name)
		assert.InDelta(t, c.takeBps, 1e4*f.Trade.Take.Fraction, 0.1, c.name)
		assert.Equal(t, c.name == "a lasting change" || c.name == "a lasting LP fee", f.FeeChanged, c.name)
	}
}

func TestAFeeMayFollowAFeedThatTheProfileNames(t *testing.T) {
	w := newWorld(t)
	profile := *w.Profile
	profile.PriceFeeds = map[common.Address]common.Address{{}: w.dial}
	auditor := audit.New(w.client(fakechain.Faults{}), &profile)
	for pool, want := range map[string]fills.Verdict{"dial": fills.AsQuoted, "packed": fills.Worse} {
		victim := w.mine(w.setFee(pool, 1000), w.swap(order{pool: pool, usd: 100}), w.setFee(pool, 30))[1]
		assert.Equal(t, want, w.audit(auditor, victim)[0].Verdict, pool)
	}
}

func TestAChargeByChanceIsWorseThanQuoted(t *testing.T) {
	w := newWorld(t)
	auditor := w.auditor()
	for range 7 {
		f := w.audit(auditor, w.mine(w.swap(order{pool: "dice", usd: 500}))[0])[0]
		assert.Equal(t, f.Block%7 == 0, f.Verdict == fills.Worse, f.Block)
		assert.InDelta(t, 1e4*f.Trade.Take.Fraction, f.GapBps, 1)
	}
}

func TestTheTakeIsWhatTheHookHolds(t *testing.T) {
	w := newWorld(t)
	for _, o := range []order{{pool: "dial", times: 3}, {pool: "dial", exactOutput: true}, {pool: "input fee", sellETH: true}, {pool: "input fee", exactOutput: true}} {
		o.usd = 777
		held := func(token string) *big.Int {
			out, err := w.Call(t.Context(), w.Profile.Contracts.PoolManager.Address, "balanceOf(address,uint256)", w.hook(o.pool), w.Tokens[token].Address)
			require.NoError(t, err)
			return new(big.Int).SetBytes(out)
		}
		in, out := "USDG", "ETH"
		if o.sellETH {
			in, out = out, in
		}
		wantIn, wantOut := held(in), held(out)
		audited := w.audit(w.auditor(), w.mine(w.swap(o))[0])
		require.Len(t, audited, max(o.times, 1))
		for _, f := range audited {
			assert.Equal(t, []any{o.sellETH, o.exactOutput, "referrer"}, []any{f.Trade.ZeroForOne, f.Trade.ExactOutput, string(f.Trade.HookData)})
			assert.Equal(t, []common.Address{w.Owner.Address, w.router}, []common.Address{f.Account, f.Sender})
			wantIn.Add(wantIn, f.Trade.Take.In)
			wantOut.Add(wantOut, f.Trade.Take.Out)
		}
		assert.Equal(t, []string{held(in).String(), held(out).String()}, []string{wantIn.String(), wantOut.String()}, o)
	}
}

func TestAHooksOwnSwapIsNoFill(t *testing.T) {
	w := newWorld(t)
	audited := w.audit(w.auditor(), w.mine(w.swap(order{pool: "buyback", usd: 5000}))[0])
	require.Len(t, audited, 2)
	assert.Equal(t, fills.AsQuoted, audited[0].Verdict)
	assert.InDelta(t, 0.01, audited[0].Trade.Take.Fraction, 1e-6)
	bundled := w.audit(w.auditor(), w.mine(w.bundle(w.swap(order{pool: "dial", usd: 5}), w.setFee("dial", 30)))[0])
	assert.Equal(t, []common.Address{w.Owner.Address, w.bundler}, []common.Address{audited[0].Caller, bundled[0].Caller})
	assert.Equal(t, []any{w.hook("buyback"), fills.Verdict("")}, []any{audited[1].MadeBy, audited[1].Verdict})
}

func TestASwapThatTheHookFilledHasAmountsAndNoTake(t *testing.T) {
	w := newWorld(t)
	f := w.audit(w.auditor(), w.mine(w.swap(order{pool: "own curve", usd: 100}))[0])[0]
	assert.Equal(t, fills.AsQuoted, f.Verdict)
	assert.Equal(t, w.Tokens["USDG"].Amount(100), f.Trade.In)
	assert.Positive(t, f.Trade.Out.Sign())
	assert.Nil(t, f.Trade.Take)
}

func TestAReplayThatDiffersIsNeverAFinding(t *testing.T) {
	w := newWorld(t)
	ambush := func() []devnet.Tx {
		return []devnet.Tx{w.setFee("dial", 1000), w.swap(order{pool: "dial", usd: 100}), w.setFee("dial", 30)}
	}
	receipts := w.mine(append([]devnet.Tx{w.callStylus()}, ambush()...)...)
	f := w.audit(w.auditor(), receipts[2])[0]
	assert.Equal(t, fills.Inconclusive, f.Verdict)
	assert.Contains(t, f.Detail, "Stylus")

	// An endpoint whose block is not the chain's.
	victim := w.mine(ambush()...)[1]
	lying := w.rewritten(func(result map[string]any) {
		if txs, ok := result["transactions"].([]any); ok {
			txs[0].(map[string]any)["input"] = "0x" + common.Bytes2Hex(w.setFee("dial", 2000).Data)
		}
	})
	f = w.audit(lying, victim)[0]
	assert.Equal(t, fills.Inconclusive, f.Verdict)
	assert.Nil(t, f.Trade)
}

func TestEndpointsOfEveryKind(t *testing.T) {
	w := newWorld(t)
	victim := w.mine(w.setFee("dial", 1000), w.swap(order{pool: "dial", usd: 100}), w.setFee("dial", 30))[1]
	require.NoError(t, w.Mine(t.Context(), 3))
	for name, faults := range map[string]fakechain.Faults{
		"official": fakechain.Official(), "no overrides": {NoOverrides: true}, "no batches": {MaxBatch: 1}, "dirty logs": {Dirty: 1, Shuffle: true},
	} {
		assert.Equal(t, fills.Worse, w.audit(audit.New(w.client(faults), w.Profile), victim)[0].Verdict, name)
	}
	_, err := audit.New(w.client(fakechain.Faults{KeepState: 2}), w.Profile).Transaction(t.Context(), victim.TxHash)
	assert.ErrorIs(t, err, chain.ErrPruned)
	_, err = w.auditor().Transaction(t.Context(), common.Hash{1})
	assert.ErrorIs(t, err, chain.ErrNotFound)

	require.NoError(t, w.RPC(t.Context(), nil, "anvil_mine", "0x210"))
	_, err = w.auditor().Transaction(t.Context(), victim.TxHash)
	assert.ErrorIs(t, err, chain.ErrPruned, "in anvil's own words")
}
