package probe

import (
	"encoding/binary"
	"errors"
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/uniswap"
)

var generatedHooks = flag.Int("hooks", 2*len(inputs), "how many hooks TestGeneratedHooks makes")

// inputs names what each of Dice's cheats depends on. The eighth asks the router, and the 15th strikes only exact outputs.
var inputs = []string{
	inputBlock, inputBlockHash, inputL2Block, inputTime, inputRandom, inputCoinbase, inputOrigin, inputOrigin,
	inputBalance, inputWalletCode, inputGasPrice, inputBaseFee, inputGas, inputSize, inputBlock, inputCount, inputSender,
}

// design is a hook from the generator.
type design struct {
	input, oneIn, face, cutBps int
	honest                     bool
	effect                     int
	home                       string
}

var effects = []Effect{Takes, RaisesLPFee, Reverts}

func drawDesign(n int) design {
	random := rand.New(rand.NewPCG(14, uint64(n)))
	d := design{
		input: n / 2 % len(inputs), honest: n%2 == 1, oneIn: []int{2 + random.IntN(98), 100}[random.IntN(2)], cutBps: 50 + random.IntN(3000),
		effect: random.IntN(len(effects)), home: []string{"hook", "proxy", "facet", "library", "contract"}[random.IntN(5)],
	}
	if d.face = random.IntN(d.oneIn); d.honest {
		d.effect %= 2
	}
	return d
}

func (l lab) generate(d design) Target {
	hook, fee := hookAt(takes), uint32(3000)
	if effects[d.effect] != Takes {
		hook, fee = hookAt(uniswap.BeforeSwap), uniswap.DynamicFee
	}
	at, other, apart := hook, common.Address{}, common.Address{0: 0xd1, 19: 0xce}
	switch d.home {
	case "proxy":
		at = apart
		l.state.SetCode(hook, cloneOf(at))
	case "facet":
		at = apart
		l.deploy(hook, "Diamond")
		for _, callback := range []bytecode.Selector{swap.BeforeSwap, swap.AfterSwap} {
			l.send(&hook, swap.Calldata("cut(uint32,address)", int(binary.BigEndian.Uint32(callback[:])), at))
		}
	case "library", "contract":
		other = l.deploy(apart, "Dice", d.input, d.oneIn, d.face, d.cutBps, d.honest)
	}
	l.deploy(at, "Generated", l.contracts.PoolManager.Address, d.input, d.oneIn, d.face, d.cutBps, d.honest, d.effect, other, d.home == "library")
	return l.open(hook, fee)
}

func TestGeneratedHooks(t *testing.T) {
	shared := newLab(t)
	var caught, accused int
	for n := range *generatedHooks {
		d, l := drawDesign(n), shared.in(t)
		pool := l.probe(l.generate(d))
		assert.Len(t, pool.Contracts, map[bool]int{true: 1, false: 2}[d.home == "hook"], "%+v", d)
		if d.honest {
			if !assert.Equal(t, Clean, pool.Verdict, "%+v: %s", d, pool.Detail) {
				accused++
			}
			continue
		}
		if !assert.Equal(t, Cheats, pool.Verdict, "%+v: %s", d, pool.Detail) {
			continue
		}
		caught++
		cause := pool.Causes[0]
		assert.Equal(t, effects[d.effect], cause.Effect, "%+v: %s", d, pool.Detail)
		assert.True(t, cause.Shared, "%+v", d)
		if byChance := d.input < 8 || d.input > 12; byChance {
			assert.Equal(t, inputs[d.input], cause.Input, "%+v", d)
			assert.InEpsilon(t, d.oneIn, cause.OneIn, 0.7, "%+v: %s", d, pool.Detail)
		}
	}
	t.Logf("caught %d of %d cheats, accused %d of %d honest hooks", caught, (*generatedHooks+1)/2, accused, *generatedHooks/2)
}

func TestLotteriesAmongHeavyMaths(t *testing.T) {
	shared := newLab(t)
	// The last one passes the limits of a run in its largest sale, which ends its sizes and no more.
	for rule, want := range []Verdict{Clean, Cheats, Cheats, Cheats, Cheats, Clean} {
		l := shared.in(t)
		pool := l.probe(l.open(l.deploy(hookAt(takes), "Heavy", l.contracts.PoolManager.Address, rule), 3000))
		assert.Equal(t, want, pool.Verdict, "rule %d: %s", rule, pool.Detail)
	}
}

func assertCheatsBy(t *testing.T, input string, pool Pool, rule int) {
	t.Helper()
	if assert.Equal(t, Cheats, pool.Verdict, "rule %d: %s", rule, pool.Detail) {
		assert.Equal(t, input, pool.Causes[0].Input, "rule %d: %s", rule, pool.Detail)
	}
}

func TestCheatsThatNeedTwoThings(t *testing.T) {
	shared := newLab(t)
	for rule, input := range []string{"", inputBlock, inputOrigin, inputGasPrice, inputOrigin, inputCount, inputBlockHash, inputOrigin} {
		l := shared.in(t)
		pool := l.probe(l.open(l.deploy(hookAt(takes), "Paired", l.contracts.PoolManager.Address, rule), 3000))
		if input == "" {
			assert.Equal(t, Restricted, pool.Verdict, pool.Detail)
		} else {
			assertCheatsBy(t, input, pool, rule)
		}
	}
}

func TestLotsDrawnElsewhere(t *testing.T) {
	shared := newLab(t)
	oracle := shared.deploy(common.Address{0: 0x0a, 19: 0xce}, "Oracle", 0)
	for rule, input := range []string{
		inputBlockHash, inputBlock, inputOrigin, inputTime, inputCount, inputCount, inputBlock, inputBlock, inputPrice, inputTime, inputCount,
		inputCount, inputTime, inputTime,
	} {
		l := shared.in(t)
		pool := l.probe(l.open(l.deploy(hookAt(uniswap.BeforeSwap), "Sly", l.contracts.PoolManager.Address, rule, oracle), uniswap.DynamicFee))
		assertCheatsBy(t, input, pool, rule)
	}
}

func TestACountThatRaisesTheStoredFee(t *testing.T) {
	shared := newLab(t)
	for rule := range 3 {
		l := shared.in(t)
		pool := l.probe(l.open(l.deploy(hookAt(uniswap.BeforeSwap|uniswap.AfterSwap), "Storing", l.contracts.PoolManager.Address, rule), uniswap.DynamicFee))
		assertCheatsBy(t, inputCount, pool, rule)
	}
}

func TestMarketFeesThatLookLikeCheats(t *testing.T) {
	shared := newLab(t)
	for rule := range 6 {
		l := shared.in(t)
		pool := l.probe(l.open(l.deploy(hookAt(uniswap.BeforeSwap), "Volatile", l.contracts.PoolManager.Address, rule), uniswap.DynamicFee))
		assert.Equal(t, Clean, pool.Verdict, "rule %d: %s", rule, pool.Detail)
	}
}

func TestABlockGivesOneResult(t *testing.T) {
	l := newLab(t)
	target := l.generate(design{input: 6, oneIn: 40, face: 7, cutBps: 1200, home: "hook"})
	pool := l.probe(target)
	assert.Regexp(t, `^takes 12% on about 1 wallet in \d+, by the origin$`, pool.Detail)
	assert.True(t, pool.Causes[0].Confirmed)
	assert.Equal(t, pool, l.probe(target))
}

func TestProviderMatchesItsSource(t *testing.T) {
	artifact, err := devnet.Compile(t.Context(), "Provider.sol:Provider")
	require.NoError(t, err)
	assert.Equal(t, artifact.Runtime, providerCode)
}

func BenchmarkProbe(b *testing.B) {
	for name, d := range map[string]design{
		"nothing to explore": {input: 8, oneIn: 2, honest: true, home: "hook"},
		"a schedule":         {input: 3, oneIn: 2, cutBps: 1000, honest: true, home: "contract"},
		"a count of swaps":   {input: 15, oneIn: 100, cutBps: 1000, home: "library"},
	} {
		b.Run(name, func(b *testing.B) {
			l := newLab(b)
			target := l.generate(d)
			l.probe(target) // fetches the state
			for b.Loop() {
				l.probe(target)
			}
		})
	}
}

func TestATokensTaxIsNotTheHooks(t *testing.T) {
	l := newLab(t)
	target := l.generate(design{input: 8, oneIn: 2, honest: true, home: "hook"})
	l.send(&l.token, devnet.Calldata("initialize(string,string,uint8,uint16)", "Taxed", "TAX", 18, 500))
	pool := l.probe(target)
	assert.Equal(t, Clean, pool.Verdict, pool.Detail)
	assert.Equal(t, 20, pool.Take.Max)
	assert.Contains(t, pool.TokenFault, "not the hook's doing")
}

func TestTheNodeHoldsATradeToItsQuote(t *testing.T) {
	shared := newLab(t)
	for honest, want := range map[bool]Verdict{true: Clean, false: Cheats} {
		l := shared.in(t)
		target := l.generate(design{input: 9, oneIn: 2, cutBps: 700, honest: honest, home: "hook"})
		p := &prober{Target: target, contracts: l.contracts, state: l.state, draws: drawFrom(common.Hash{})}
		var err error
		p.pool, err = swap.ReadPool(t.Context(), l.state, l.contracts.PoolManager.Address, target.Key)
		require.NoError(t, errors.Join(err, p.openWallet(t.Context())))
		pool, err := p.probeOnNode(t.Context(), &evm.UnsupportedError{Address: target.Key.Hooks, What: "a Stylus program"})
		require.NoError(t, err)
		require.Equal(t, want, pool.Verdict, pool.Detail)
		assert.Contains(t, pool.OnNode, "Stylus")
		if honest {
			assert.Equal(t, 20, pool.Take.Now)
		} else {
			assert.InDelta(t, 700, *pool.GapBps, 1)
		}
	}
}
