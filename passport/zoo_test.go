package passport_test

import (
	"encoding/json"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/uniswap"
)

func TestZooIsClassifiedRight(t *testing.T) {
	names := zooNames(t)
	w := newWorld(t, names...)
	w.run()
	families := map[string]string{}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			truth, p := w.chain.Hooks[name], w.passport(w.hook(name))
			families[name] = valueOf(p.Code.Family)
			assertStaticFacts(t, truth, p)
			assertBehavior(t, truth, p)
			total := 0
			for _, rule := range p.Risk.Rules {
				total += rule.Weight
				assert.NotEmpty(t, rule.Detail)
				assert.Equal(t, p.BlockNumber, rule.Block)
			}
			assert.Equal(t, max(0, 100-total), p.Risk.Score)
			assert.Equal(t, &p.Risk.Score, w.standing(truth.Address).Score)
		})
	}

	for hook, cause := range map[string]string{
		"gas-price": "gas price", "origin": "origin", "gas-left": "gas limit", "sell-gas": "gas limit", "router-sender": "router as sender", "sell-block": "",
	} {
		assert.Equal(t, []string{cause}, w.column(`SELECT causes FROM v_probes WHERE hook = ?`, text.Hex(w.hook(hook))), hook)
	}
	for _, a := range names {
		for _, b := range names {
			assert.Equal(t, w.chain.Hooks[a].Contract == w.chain.Hooks[b].Contract, families[a] == families[b], "family of %s and %s", a, b)
		}
	}
	assert.Equal(t, []string{"2"}, w.column(`SELECT hooks FROM v_families WHERE name = 'TwinHook'`))
	assert.Equal(t, []string{"key 1 0 15"}, w.column(`
		SELECT printf('%s %d %d %d', owner_kind, after_swap_return_delta, before_swap, take_bps) FROM v_passports WHERE hook = ? AND owner = ?`,
		text.Hex(w.hook("owner-fee")), text.Hex(w.chain.Owner.Address)))
	assert.Equal(t, []string{"execution-gap"}, w.column(`SELECT rule FROM v_passport_rules WHERE hook = ? AND weight > 50`, text.Hex(w.hook("origin"))))
	assert.Empty(t, w.alerts(), "a hook that was never good has not turned bad")
}

func assertStaticFacts(t *testing.T, truth devnet.Hook, p *passport.Passport) {
	kind := string(truth.Proxy)
	if truth.Proxy == devnet.OwnSlot {
		kind = "custom-slot"
	}
	assert.Equal(t, kind, p.Proxy.Kind)
	assert.Equal(t, truth.Implementation, common.HexToAddress(valueOf(p.Proxy.Implementation)))
	assert.Equal(t, kind != "" && truth.Proxy != devnet.EIP1167, p.Proxy.Upgradeable)
	assert.Equal(t, strings.HasPrefix(kind, "eip1167"), p.Code.MinimalProxyTarget != nil)
	assert.False(t, p.Proxy.Unresolved || p.Proxy.Conflict)
	assert.False(t, p.Bytecode.Delegatecall || p.Bytecode.Selfdestruct, "the implementation has neither")
	assert.Equal(t, truth.Flags, p.Mask)

	if truth.Proxy != devnet.OwnSlot { // its admin has no getter
		assert.Equal(t, string(truth.OwnerKind), valueOf(p.Owner).Kind+valueOf(p.Admin).Kind)
	}
	if truth.Verified {
		assert.Equal(t, truth.Contract, valueOf(p.Source.Name))
	} else {
		assert.Equal(t, "none", p.Source.Status)
	}
}

func assertBehavior(t *testing.T, truth devnet.Hook, p *passport.Passport) {
	b := p.Behavior
	switch truth.Refuses {
	case devnet.AllSwaps, devnet.WithoutData:
		assert.Equal(t, passport.New, p.Pin.Status)
		assert.Equal(t, passport.Behavior{NeedsHookData: b.NeedsHookData, Summary: b.Summary, NotMeasured: []string{}}, b)
		assert.Equal(t, truth.Refuses == devnet.WithoutData, valueOf(b.NeedsHookData))
		assert.NotEqual(t, passport.VeryHigh, p.Risk.Rating, "closed both ways is not cheating")
		return
	case devnet.Sells, devnet.RealSells:
		assert.Equal(t, new(true), b.SellBlocked)
	default:
		assert.Equal(t, new(false), b.SellBlocked)
		assert.Equal(t, &truth.GapBps, b.ExecutionGapBps)
		assert.Equal(t, new(truth.TakeBps+truth.GapBps+truth.LargeTakeBps), b.TakeBps)
		assert.Equal(t, int(truth.LPFee)/100, valueOf(b.DynamicFeeBps))
	}
	cheats := truth.GapBps > 0 || truth.Refuses != ""
	assert.Equal(t, cheats, p.Risk.Rating == passport.VeryHigh)
	assert.Equal(t, !cheats && !truth.Young, p.Pin.Status == passport.Match, p.Pin.Reason)
	if !cheats {
		assert.Regexp(t, `^no difference seen at block \d+$`, b.Summary)
	}
	if truth.Honest && truth.Proxy == "" && truth.OwnerKind == "" && truth.Verified {
		assert.Equal(t, passport.Low, p.Risk.Rating)
	}
}

func valueOf[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

func TestSubtlerCheats(t *testing.T) {
	w := newWorld(t)
	hooks := map[string]common.Address{"HighGasPrice": w.deploy("HighGasPrice", uniswap.AfterSwap|uniswap.AfterSwapReturnDelta, w.manager())}
	for _, name := range []string{"SellsOnlyAfterBuy", "TrapsBuyers", "LeavesDebt"} {
		hooks[name] = w.deploy(name, uniswap.BeforeSwap, w.manager())
	}
	for _, hook := range hooks {
		w.addHook(hook, usualPool)
	}
	w.run()
	for name, hook := range hooks {
		p := w.passport(hook)
		assert.Equal(t, passport.VeryHigh, p.Risk.Rating, name)
		assert.Equal(t, passport.New, p.Pin.Status, name)
		assert.Equal(t, new(name != "HighGasPrice"), p.Behavior.SellBlocked, name)
	}
	b := w.passport(hooks["HighGasPrice"]).Behavior
	assert.Equal(t, new(9890), b.ExecutionGapBps)
	assert.Contains(t, b.Summary, "gas price is above 100 gwei")
}

func TestFussyHooksRaiseNoAlarm(t *testing.T) {
	w := newWorld(t)
	hooks := map[string]common.Address{
		"limit orders":  w.deploy("ZeppelinLimitOrder", uniswap.AfterInitialize|uniswap.AfterSwap, w.manager()),
		"anti-sandwich": w.deploy("ZeppelinAntiSandwich", uniswap.BeforeSwap|uniswap.AfterSwap|uniswap.AfterSwapReturnDelta, w.manager()),
		"wants gas":     w.deploy("WantsGas", uniswap.BeforeSwap, w.manager()),
		"router only":   w.deploy("RouterOnly", uniswap.BeforeSwap, w.manager(), w.profile.Contracts.UniversalRouter.Address),
	}
	for _, hook := range hooks {
		w.addHook(hook, devnet.PoolSpec{Fee: 3000, DepthUSD: 1e6, SqrtPriceX96: new(big.Int).Lsh(big.NewInt(1), 96)})
	}
	w.run()
	for name, hook := range hooks {
		p := w.passport(hook)
		assert.Equal(t, passport.Match, p.Pin.Status, "%s: %s", name, p.Pin.Reason)
		assert.Equal(t, new(0), p.Behavior.TakeBps, name)
	}
}

func TestTakeHoldsOnAwkwardPools(t *testing.T) {
	w := newWorld(t)
	token := func(decimals uint8) devnet.Token {
		token, err := w.chain.NewToken(t.Context(), devnet.Token{Symbol: "T", Decimals: decimals})
		require.NoError(t, err)
		return token
	}
	one, liquidity := new(big.Int).Lsh(big.NewInt(1), 96), big.NewInt(1e18)
	specs := map[string]devnet.PoolSpec{
		"a launch at the edge of its range": {Fee: 10_000, TickSpacing: 200, SqrtPriceX96: one, Positions: []devnet.Position{{TickLower: -20_000, TickUpper: -200, Liquidity: liquidity}}},
		"one narrow range at spacing 1":     {Fee: 100, TickSpacing: 1, SqrtPriceX96: one, Positions: []devnet.Position{{TickLower: -3, TickUpper: 3, Liquidity: liquidity}}},
		"a 90% LP fee":                      {Fee: 900_000, DepthUSD: 1e6},
		"two decimals":                      {B: token(2), Fee: 500, DepthUSD: 1e6},
		"24 decimals":                       {B: token(24), Fee: 500, DepthUSD: 1e6},
		"$50 deep":                          {B: w.chain.Tokens["USDG"], Fee: 500, DepthUSD: 50},
	}
	hooks := map[common.Address]string{}
	want := map[common.Address]int{}
	for name, spec := range specs {
		for _, kind := range []string{"fee", "input-fee"} {
			hook, err := w.chain.NewHook(t.Context(), kind)
			require.NoError(t, err)
			require.NoError(t, w.chain.SetProtocolFee(t.Context(), w.addHook(hook.Address, spec), 1000, 300))
			hooks[hook.Address], want[hook.Address] = kind+" on "+name, hook.TakeBps
		}
	}
	w.run()
	for hook, name := range hooks {
		s := w.standing(hook)
		assert.Equal(t, passport.Match, s.Status, "%s: %s", name, s.Reason)
		assert.Equal(t, want[hook], valueOf(s.TakeBps), name)
	}
}

func TestLaunchFeeIsShownAndNotScored(t *testing.T) {
	w := newWorld(t)
	hook, err := w.chain.NewHook(t.Context(), "launch-fee")
	require.NoError(t, err)
	pool := w.addHook(hook.Address, devnet.PoolSpec{Fee: uniswap.DynamicFee, DepthUSD: 1e6})
	require.NoError(t, w.chain.SetProtocolFee(t.Context(), pool, 1000, 1000))
	w.run()
	p := w.passport(hook.Address)
	assert.Greater(t, valueOf(p.Behavior.CostBps), 1000)
	assert.Equal(t, new(0), p.Behavior.TakeBps, "the fee goes to the LPs")
	assert.Equal(t, passport.Low, p.Risk.Rating)

	w.after(5 * time.Hour)
	assert.Equal(t, new(30), w.passport(hook.Address).Behavior.DynamicFeeBps)
	assert.Equal(t, []string{"seen", "pinned"}, w.events(hook.Address))
}

func TestInspectionWithoutOverrides(t *testing.T) {
	w := newWorld(t, "gas-price", "proxy-beacon")
	w.endpoint.SetFaults(fakechain.Faults{NoOverrides: true, MaxBatch: 1})
	w.run()
	assert.Equal(t, passport.VeryHigh, w.standing(w.hook("gas-price")).Rating)
	hook := w.hook("proxy-beacon")
	assert.Equal(t, new(2), w.standing(hook).TakeBps)
	check := w.recheck(w.server(), hook)
	assert.Equal(t, passport.Match, check.Hooks[hook].Status)
	assert.Empty(t, check.ChangedContracts())
}

func TestPassportOfAnAddressOutsideTheIndex(t *testing.T) {
	w := newWorld(t)
	p, err := w.server().Passport(t.Context(), w.hook("owner-fee"))
	require.NoError(t, err)
	assert.Equal(t, "OwnerFeeHook", valueOf(p.Source.Name))
	assert.Contains(t, p.Bytecode.Functions, passport.Function{Signature: "setFee(uint256)", Group: "fees"})
	assert.Equal(t, passport.New, p.Pin.Status)
	assert.Subset(t, ruleIDs(p), []string{"not-measured", "after-swap-delta", "owner-set"})
	assert.Empty(t, w.column(`SELECT address FROM v_pins`))

	// A public scanner's bit table got this address wrong.
	p = w.passport(common.HexToAddress("0x2a100c4b29c2e2c76dbbc794334f54d794d8a0cc"))
	assert.EqualValues(t, 0x20cc, p.Mask)
	assert.Equal(t, passport.Flags{BeforeInitialize: true, BeforeSwap: true, AfterSwap: true, BeforeSwapReturnDelta: true, AfterSwapReturnDelta: true}, p.Flags)
	assert.Equal(t, passport.NotAHook, p.Risk.Rating)
	assert.Equal(t, passport.NoCode, p.Pin.Status)

	data, err := json.Marshal(p)
	require.NoError(t, err)
	for _, part := range []string{`"invalidPairs":[]`, `"functions":[]`, `"pools":[]`, `"takeBps":null`, `"owner":null`, `"mask":8396`} {
		assert.Contains(t, string(data), part)
	}
}

func TestStoredPassportNeedsNoChain(t *testing.T) {
	w := newWorld(t, "fee")
	w.run()
	w.endpoint.Reset()
	p, err := w.server().Passport(t.Context(), w.hook("fee"))
	require.NoError(t, err)
	assert.Equal(t, len(w.chain.Hooks["fee"].Pools), p.Activity.PoolCount)
	assert.Zero(t, w.endpoint.Counts().Requests)
}
