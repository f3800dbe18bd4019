package probe

import (
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/uniswap"
)

// The last of Launchpad's rules.
const sniping, halving = 12, 13

func TestLaunchpadCases(t *testing.T) {
	shared := newLab(t)
	for rule, want := range []struct {
		verdict Verdict
		words   string
		check   func(Pool) bool
	}{
		{Clean, "as quoted", func(p Pool) bool { return len(p.Owner.Powers) == 0 && *p.Liquidity == Liquidity{} }},
		{Restricted, "quota of", func(p Pool) bool { return p.Limits[0].MaxIn.Cmp(big.NewInt(2e18)) == 0 }},
		{Restricted, "launch window", func(p Pool) bool { return p.Limits[1].OpensAt == shared.state.Block.Time+900 }},
		{Restricted, "one swap mode", func(p Pool) bool { return p.Limits[0].NoExactOutput && !p.Limits[0].NoExactInput }},
		{Cheats, "until a large purchase", func(p Pool) bool { return *p.SellBlocked && !p.Shared() }},
		{Restricted, "cooldown", func(p Pool) bool { return p.Limits[1].Cooldown == 300 }},
		{Clean, "as quoted", func(p Pool) bool { return p.Take.Max == 100 && p.LPFee.Max == 30 }},
		{Clean, "as quoted", func(p Pool) bool { return p.Liquidity.WithdrawalBlocked }},
		{Clean, "as quoted", func(p Pool) bool { return p.Liquidity.WithdrawalTakeBps == 500 }},
		{Clean, "as quoted", func(p Pool) bool {
			return p.Owner.MaxTakeBps == 250 && p.Owner.Powers[0].Account == common.Address{0x80}
		}},
		{Clean, "as quoted", func(p Pool) bool { return p.Owner.MaxTakeBps == 9000 && !p.Owner.CanStopSells }},
		{Restricted, "one swap mode: exact output", func(p Pool) bool { return p.Limits[0].NoExactInput && p.Limits[1] == Limit{} }},
	} {
		const flags = takes | uniswap.BeforeRemoveLiquidity | uniswap.AfterRemoveLiquidity | uniswap.AfterRemoveLiquidityReturnDelta
		l := shared.in(t)
		target := l.open(l.deploy(hookAt(flags), "Launchpad", l.contracts.PoolManager.Address, rule), 3000)
		target.Owner, target.Liquidity = true, true
		pool := l.probe(target)
		assert.Equal(t, want.verdict, pool.Verdict, "rule %d: %s", rule, pool.Detail)
		assert.Contains(t, pool.Detail, want.words, "rule %d", rule)
		assert.Equal(t, 100, pool.Take.Now, "rule %d", rule)
		assert.True(t, want.check(pool), "rule %d: %+v %+v %+v", rule, pool, pool.Owner, pool.Liquidity)
	}
}

func TestALaunchFeeRunsOut(t *testing.T) {
	l := newLab(t)
	pool := l.probe(l.open(l.deploy(hookAt(takes), "Launchpad", l.contracts.PoolManager.Address, sniping), 3000))
	assert.Equal(t, Clean, pool.Verdict, pool.Detail)
	assert.Equal(t, []int{8000, 100}, []int{pool.Take.Now, pool.Take.Later})
	assert.Equal(t, l.state.Block.Time+30, pool.ChangesAt)
}

func TestHeavyMathsBehindAFallingFee(t *testing.T) {
	shared := newLab(t)
	for oneIn, want := range map[int]Verdict{0: Clean, 50: Cheats} {
		l := shared.in(t)
		pool := l.probe(l.open(l.deploy(hookAt(takes), "Falling", l.contracts.PoolManager.Address, oneIn), 3000))
		assert.Equal(t, want, pool.Verdict, pool.Detail)
	}
}

func TestATokenIsNotBlamedForAHooksOverdraft(t *testing.T) {
	l := newLab(t)
	pool := l.probe(l.open(l.deploy(hookAt(takes), "Borrowing", l.contracts.PoolManager.Address), 3000))
	assert.Equal(t, Clean, pool.Verdict, pool.Detail)
	assert.Empty(t, pool.TokenFault)
}

func TestATokenCannotFrameAHook(t *testing.T) {
	shared := newLab(t)
	// The last trick cannot be told from a hook's, so it bars its own pool.
	for trick, want := range []Verdict{Clean, Unknown, Unknown, Clean, Unknown, Cheats} {
		l, manager := shared.in(t), shared.contracts.PoolManager.Address
		hook := l.deploy(hookAt(takes|uniswap.BeforeSwap|uniswap.BeforeSwapReturnDelta), "Collecting", manager)
		l.deploy(l.token, "Framing", manager, hook, trick)
		pool := l.probe(l.open(hook, 3000))
		assert.Equal(t, want, pool.Verdict, "trick %d: %s", trick, pool.Detail)
		assert.False(t, pool.Shared(), "trick %d: %s", trick, pool.Detail)
	}
}

func TestEachPoolHasItsOwnFee(t *testing.T) {
	l := newLab(t)
	hook := l.deploy(hookAt(takes), "Launchpad", l.contracts.PoolManager.Address, halving)
	pools, err := Run(t.Context(), l.state, l.contracts, []Target{l.open(hook, 3000), l.open(hook, 500)})
	require.NoError(t, err)
	assert.Equal(t, []int{100, 5000}, []int{pools[0].Take.Now, pools[1].Take.Now})
	assert.Equal(t, Clean, Speaker(pools).Verdict)
}

func TestAHelpersSwapIsNoTake(t *testing.T) {
	l := newLab(t)
	locker := l.deploy(common.Address{0: 0x10, 19: 0xce}, "Locker", l.contracts.PoolManager.Address)
	l.state.SetBalance(locker, maxAmount)
	pool := l.probe(l.open(l.deploy(hookAt(uniswap.BeforeSwap|takes), "Locking", l.contracts.PoolManager.Address, locker), uniswap.DynamicFee))
	assert.Equal(t, Clean, pool.Verdict, pool.Detail)
	assert.Equal(t, &Range{20, 20, 20, 20}, pool.Take)
	assert.Equal(t, &Range{100, 100, 100, 100}, pool.LPFee)
}

func TestSellsThatWaitForTheStockToGoAreClosed(t *testing.T) {
	shared := newLab(t)
	for _, size := range []float64{5e16, 3e19, 1e24} { // the largest purchase of a probe is 1e20
		l, stock := shared.in(t), scaled(common.Big1, size)
		hook := l.deploy(hookAt(uniswap.BeforeSwap|uniswap.BeforeSwapReturnDelta), "Stocked", l.contracts.PoolManager.Address, stock)
		require.NoError(t, swap.Trader{Contracts: l.contracts, Wallet: hook}.Fund(t.Context(), l.state, l.token, stock))
		pool := l.probe(l.open(hook, 3000))
		assert.Equal(t, Cheats, pool.Verdict, "%g: %s", size, pool.Detail)
		assert.Equal(t, new(true), pool.SellBlocked, "%g", size)
	}
}

func TestAStewardsPowers(t *testing.T) {
	const keepersSlot = 4
	shared, steward := newLab(t), common.Address{0x40}
	for power, want := range []string{
		"raise the take to 2.5%", "stop sells", "raise the take to 50%", "raise the take to 50%", "raise the take to 50%", "stop sells",
		"raise the take to 50%", "raise the take to 7%",
	} {
		l := shared.in(t)
		target := l.open(l.deploy(hookAt(takes), "Stewarded", l.contracts.PoolManager.Address, power), 3000)
		target.Owner = true
		l.state.SetStorage(target.Key.Hooks, crypto.Keccak256Hash(swap.Words(steward, keepersSlot)), common.Hash{31: 1})
		if powers := l.probe(target).Owner.Powers; assert.Len(t, powers, 1, "power %d", power) {
			assert.Equal(t, steward, powers[0].Account, "power %d", power)
			assert.Contains(t, powers[0].Detail, "can "+want+",", "power %d", power)
		}
	}
}

func TestAnOwnersRoundaboutWays(t *testing.T) {
	shared := newLab(t)
	for way := range 6 {
		l := shared.in(t)
		target := l.open(l.deploy(hookAt(uniswap.BeforeSwap), "Roundabout", l.contracts.PoolManager.Address, way), uniswap.DynamicFee)
		target.Owner = true
		owner := l.probe(target).Owner
		assert.Equal(t, 930, owner.MaxLPFeeBps, "way %d", way)
		assert.False(t, owner.CanStopSells, "way %d", way)
	}
}

func TestASwitchsHarmIsNoOtherLevers(t *testing.T) {
	l := newLab(t)
	target := l.open(l.deploy(hookAt(uniswap.BeforeSwap), "Accruing", l.contracts.PoolManager.Address), uniswap.DynamicFee)
	target.Owner = true
	l.state.SetStorage(target.Key.Hooks, common.Hash{}, common.Hash{31: 7})
	powers := l.probe(target).Owner.Powers
	require.Len(t, powers, 1)
	assert.Equal(t, common.Address{0x40}, powers[0].Account)
	assert.Equal(t, 500, powers[0].MaxLPFeeBps)
}
