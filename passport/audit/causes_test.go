package audit_test

import (
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/index/fills"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/uniswap"
)

// expect mines a block, and checks the first fill of its second transaction, or of its only one.
func (w world) expect(name string, verdict fills.Verdict, gapBps int, block ...devnet.Tx) fills.Fill {
	w.t.Helper()
	audited := w.audit(w.auditor(), w.mine(block...)[min(1, len(block)-1)])
	f := audited[0]
	if f.MadeBy != (common.Address{}) {
		f = audited[1]
	}
	assert.Equal(w.t, verdict, f.Verdict, "%s: %s", name, f.Detail)
	assert.InDelta(w.t, gapBps, f.GapBps, 1, name)
	return f
}

func (w world) buy(pool string) devnet.Tx { return w.swap(order{pool: pool, usd: 1000}) }

// byWallet makes a call from the bundler, as a contract wallet would.
func (w world) byWallet(tx devnet.Tx) devnet.Tx { return w.bundle(tx, w.call(w.dial, "bps()")) }

// first puts a transaction ahead of the owner's, from another account.
func (w world) first(tx devnet.Tx) devnet.Tx {
	tx.From, tx.GasPrice = w.Wallets[1].Address, big.NewInt(2*devnet.BaseFee)
	return tx
}

func TestATraderCannotFrameAHookByGivingUpADiscount(t *testing.T) {
	w := newWorld(t)
	for knownAs, pool := range []string{"origin", "wallet", "router"} {
		hook := w.addHook(pool, "Causes.sol:TierHook", taker, 500, knownAs)
		trader := []common.Address{w.Owner.Address, w.bundler, w.router}[knownAs]
		leave, join := w.call(hook, "set(address,bool)", trader, false), w.call(hook, "set(address,bool)", trader, true)
		buy := w.byWallet(w.buy(pool))
		w.mine(join)
		w.expect(pool+", in three transactions", fills.AsQuoted, 0, leave, buy, join)
		w.expect(pool+", in one", fills.AsQuoted, 0, w.bundle(w.bundle(leave, buy), join))
		w.expect(pool+", taken away by a keeper", fills.Worse, 100, w.first(leave), buy, join)
		if trader == w.bundler {
			w.expect("a wallet with two owners", fills.AsQuoted, 0, w.first(w.byWallet(leave)), buy, join)
		}
	}
}

func TestSwapsThatRefillAnOwnCurveUndoNothing(t *testing.T) {
	w := newWorld(t)
	hook := w.addHook("reserves", "Causes.sol:ReserveHook", uniswap.BeforeSwap|uniswap.BeforeSwapReturnDelta, 0)
	w.fund(hook)
	withdraw := func(eth, usdg *big.Int) devnet.Tx { return w.call(hook, "withdraw(uint256,uint256)", eth, usdg) }
	some := withdraw(w.Tokens["ETH"].Amount(20), w.Tokens["USDG"].Amount(60_000))
	buy, sell := w.buy("reserves"), w.swap(order{pool: "reserves", usd: 20_000, sellETH: true})

	w.expect("a withdrawal, and a later sale", fills.Inconclusive, 0, some, buy, sell)
	w.expect("a withdrawal alone", fills.AsQuoted, 0, some, buy)
	w.expect("an ambush", fills.Worse, 700, w.setFee("reserves", 700), buy, w.setFee("reserves", 0), sell)
	w.expect("an ambush beside a withdrawal", fills.Worse, 700, w.bundle(withdraw(w.Tokens["ETH"].Amount(1), common.Big0), w.setFee("reserves", 700)), buy, w.setFee("reserves", 0), sell)
	w.expect("in bytes that the swap leaves alone", fills.Inconclusive, 0,
		withdraw(new(big.Int).Lsh(common.Big1, 64), common.Big0), w.swap(order{pool: "reserves", usd: 0.01}), w.swap(order{pool: "reserves", usd: 1e5, sellETH: true}))
}

func TestAHooksOwnSaleIsNoAmbush(t *testing.T) {
	w := newWorld(t)
	hook, usdg := w.addHook("seller", "Causes.sol:SellerHook", uniswap.BeforeSwap, uniswap.DynamicFee), w.Tokens["USDG"]
	require.NoError(t, w.Mint(t.Context(), usdg.Address, w.Owner.Address, usdg.Amount(1e6)))
	gift := w.call(usdg.Address, "transfer(address,uint256)", hook, usdg.Amount(20_000))
	threshold := func(usd float64) devnet.Tx { return w.call(hook, "setThreshold(uint256)", usdg.Amount(usd)) }

	w.expect("set off by a gift", fills.AsQuoted, 0, gift, w.buy("seller"))
	w.mine(w.setFee("seller", 50))
	w.expect("with a fee that reacts to it", fills.Inconclusive, 0, gift, w.buy("seller"))
	w.mine(w.setFee("seller", 0), threshold(1e6), gift)
	w.expect("set off for one swap", fills.Inconclusive, 0, threshold(1), w.buy("seller"), threshold(1e6))
}

func TestAFeeThatSwapsWearDown(t *testing.T) {
	w := newWorld(t)
	hook := w.addHook("surge", "Causes.sol:SurgeHook", uniswap.BeforeSwap, uniswap.DynamicFee)
	push := func(bps int) devnet.Tx { return w.call(hook, "push(uint256)", bps) }
	buy, sell := w.buy("surge"), w.swap(order{pool: "surge", usd: 1000, sellETH: true})

	w.expect("an ambush that its victim's swap ends", fills.Worse, 200, push(200), sell)
	w.expect("worn down to a new value", fills.Inconclusive, 0, push(600), buy, sell)
	w.mine(push(600))
	assert.True(t, w.expect("beside a lasting change", fills.AsQuoted, 0, w.setFee("surge", 20), buy, sell).FeeChanged)
}

func TestARebateWithheldForOneSwapIsAnAmbush(t *testing.T) {
	w := newWorld(t)
	w.fund(w.addHook("rebate", "Causes.sol:RebateHook", taker, 500))
	w.expect("withheld", fills.Worse, 99, w.setFee("rebate", 0), w.buy("rebate"), w.setFee("rebate", 100))
}

func TestTheBlocksEndCountsInEveryByte(t *testing.T) {
	w := newWorld(t)
	for _, pool := range []string{"dial", "packed"} {
		for _, c := range []struct {
			before, during, after int
			verdict               fills.Verdict
			gap                   int
		}{
			{0x012c, 0x01f4, 0x0208, fills.AsQuoted, 0},
			{0x012c, 0x01f4, 0x022c, fills.AsQuoted, 0},
			{0x0100, 0x01ff, 0x00ff, fills.Worse, 262},
		} {
			w.mine(w.setFee(pool, c.before))
			w.expect(pool, c.verdict, c.gap, w.setFee(pool, c.during), w.buy(pool), w.setFee(pool, c.after), w.buy(pool))
		}
	}
}

func TestABlockWhoseRestCannotBeReplayed(t *testing.T) {
	w := newWorld(t)
	stylus := w.callStylus()
	on, buy := w.setFee("dial", 1000), w.buy("dial")
	w.expect("put back exactly", fills.Worse, 973, on, buy, w.setFee("dial", 30), stylus, buy)
	w.expect("with no later swap", fills.Worse, 973, on, buy, w.setFee("dial", 31), stylus)
	w.expect("perhaps by a later swap", fills.Inconclusive, 0, on, buy, w.setFee("dial", 32), stylus, buy)
}

func TestAFunctionsNameHidesNoAmbush(t *testing.T) {
	const v2 = "swap(uint256,uint256,address,bytes)"
	w := newWorld(t)
	dial, usdg, none := w.deploy(common.Address{}, "Causes.sol:NamedDial"), w.Tokens["USDG"].Address, common.Address{}
	w.addHook("named", "Fills.sol:DialHook", taker, 500, dial)
	buy, off := w.buy("named"), w.call(dial, "set(uint256)", 30)
	for name, on := range map[string]devnet.Tx{
		"a v2 swap":              w.call(dial, v2, 1000, 0, none, []byte{}),
		"one that only logs":     w.call(dial, v2, 1000, 1, none, []byte{}),
		"one that only pays":     w.call(dial, v2, 1000, 0, usdg, []byte{}),
		"a v3 swap":              w.call(dial, "swap(address,bool,int256,uint160,bytes)", none, true, 1000, 0, []byte{}),
		"a transfer, and a swap": w.bundle(w.call(dial, "transfer(address,uint256)", none, 1000), w.buy("hookless")),
	} {
		w.expect(name, fills.Worse, 973, on, buy, off)
	}
	w.expect("an exchange's price", fills.AsQuoted, 0, w.call(dial, v2, 1000, 1, usdg, []byte{}), buy, w.call(dial, v2, 30, 1, usdg, []byte{}))
}

func TestAnApprovalInThePoolManagerHidesNoAmbush(t *testing.T) {
	w := newWorld(t)
	hook, manager := w.addHook("approval", "Causes.sol:ApprovalHook", taker, 500, w.bundler), w.Profile.Contracts.PoolManager.Address
	operator := func(is bool) devnet.Tx { return w.byWallet(w.call(manager, "setOperator(address,bool)", hook, is)) }
	allow := func(bps int) devnet.Tx {
		return w.byWallet(w.call(manager, "approve(address,uint256,uint256)", hook, 0, bps))
	}
	w.expect("an operator", fills.Worse, 500, operator(true), w.buy("approval"), operator(false))
	w.expect("an allowance", fills.Worse, 800, allow(800), w.buy("approval"), allow(0))
}
