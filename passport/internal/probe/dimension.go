package probe

import (
	"math"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/crypto"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/passport/internal/taint"
)

// The inputs, as a Cause names them.
const (
	inputBlock      = "block number"
	inputL2Block    = "ArbSys block number"
	inputTime       = "timestamp"
	inputBlockHash  = "block hash"
	inputRandom     = "prevrandao"
	inputCoinbase   = "coinbase"
	inputOrigin     = "origin"
	inputSender     = "sender"
	inputRouter     = "router as sender"
	inputBalance    = "origin's balance"
	inputWalletCode = "origin's code"
	inputGasPrice   = "gas price"
	inputBaseFee    = "base fee"
	inputGas        = "gas limit"
	inputSize       = "size"
	inputPrice      = "last digits of the pool's price"
	inputCount      = "count of swaps"
)

// dimension is one thing about a trial that can be varied. Its value is called x.
type dimension struct {
	name string
	// unit is what the odds are counted in.
	unit   string
	inputs taint.Inputs
	// estimated holds the inputs whose values leaf can only guess.
	estimated taint.Inputs
	// ordered is false if x is drawn by lot, and has no values in between.
	ordered bool
	// series returns the values to look at, in ascending order if there is one.
	series func(p *prober, base *sample, h hints) []uint256.Int
	// leaf predicts what the hook would read.
	leaf  func(base *trial, l *taint.Leaf, x *uint256.Int) uint256.Int
	apply func(t *trial, x *uint256.Int)
	// cheats returns the step that shows a cheat, if any, and whether it comes by chance.
	cheats func(base *sample, points []point) (found *step, chance bool)
	// only narrows inputs to one leaf.
	only *taint.Leaf
}

func (d *dimension) varies(l *taint.Leaf) bool {
	return l.Input.Has(d.inputs) && (d.only == nil || l == d.only)
}

// dimensions has the cheapest first, so that a hook cannot hide one behind the cost of another.
var dimensions = []dimension{
	{
		name: inputBlockHash, unit: "block", inputs: taint.BlockHash, series: lots(256, false), cheats: anyDifference(true),
		leaf: func(_ *trial, l *taint.Leaf, x *uint256.Int) uint256.Int {
			if l.Value.IsZero() { // the block is out of reach
				return l.Value
			}
			return *new(uint256.Int).SetBytes(madeUpHash(x, l.Detail).Bytes())
		},
		apply: func(t *trial, x *uint256.Int) { t.hashes = *x },
	},
	{
		name: inputRandom, unit: "block", inputs: taint.Random, series: lots(256, true), leaf: itself, cheats: anyDifference(true),
		apply: func(t *trial, x *uint256.Int) { t.random = *x },
	},
	{
		name: inputCoinbase, unit: "block", inputs: taint.Coinbase, series: lots(160, true), leaf: itself, cheats: anyDifference(true),
		apply: func(t *trial, x *uint256.Int) { t.coinbase = x.Bytes20() },
	},
	// Wallets and senders that the hook names or lists are members, and are left out.
	{
		name: inputOrigin, unit: "wallet", inputs: taint.Wallet, series: lots(160, false), leaf: itself, cheats: anyDifference(true),
		apply: func(t *trial, x *uint256.Int) { t.wallet = x.Bytes20() },
	},
	{
		name: inputSender, unit: "router", inputs: taint.Sender, series: lots(160, false), leaf: itself, cheats: anyDifference(true),
		apply: func(t *trial, x *uint256.Int) { t.router = x.Bytes20() },
	},
	{
		name: inputWalletCode, inputs: taint.WalletCode, ordered: true, cheats: byWalletCode,
		series: func(*prober, *sample, hints) []uint256.Int { return steps(0, 1, 2) },
		leaf: func(_ *trial, l *taint.Leaf, x *uint256.Int) uint256.Int {
			const delegationSize = 23
			if x.IsZero() {
				return l.Value
			} else if l.Value.IsZero() {
				return *uint256.NewInt(delegationSize)
			}
			return *new(uint256.Int).SetBytes(crypto.Keccak256(x.Bytes()))
		},
		apply: func(t *trial, x *uint256.Int) { t.walletCode = !x.IsZero() },
	},
	{
		name: inputBalance, unit: "wallet", inputs: taint.Balance, ordered: true, leaf: itself, cheats: anyDifference(false),
		series: func(_ *prober, base *sample, h hints) []uint256.Int { return h.around(&base.spare, 0, 1e45) },
		apply:  func(t *trial, x *uint256.Int) { t.spare = *x },
	},
	{
		name: inputGasPrice, unit: "swap", inputs: taint.GasPrice, ordered: true, leaf: itself, cheats: byJump,
		series: func(_ *prober, base *sample, h hints) []uint256.Int { return h.around(&base.gasPrice, 0, highestPrice) },
		apply: func(t *trial, x *uint256.Int) {
			if t.gasPrice = *x; x.Lt(&t.baseFee) {
				t.baseFee = *x
			}
		},
	},
	{
		name: inputBaseFee, unit: "block", inputs: taint.BaseFee, ordered: true, leaf: itself, cheats: byJump,
		series: func(_ *prober, base *sample, h hints) []uint256.Int { return h.around(&base.baseFee, 0, highestPrice) },
		apply: func(t *trial, x *uint256.Int) {
			t.gasPrice.Sub(&t.gasPrice, &t.baseFee).Add(&t.gasPrice, x) // the tip stays
			t.baseFee = *x
		},
	},
	{
		name: inputGas, unit: "swap", inputs: taint.Gas, estimated: taint.Gas, ordered: true, cheats: byGas,
		series: func(_ *prober, base *sample, h hints) []uint256.Int {
			const margin = 1.25 // what a wallet adds to its estimate
			return h.around(uint256.NewInt(base.gas), min(margin*float64(base.fill.Result.GasUsed), float64(base.gas)), quoteGas)
		},
		leaf: func(base *trial, l *taint.Leaf, x *uint256.Int) uint256.Int {
			passedOn := math.Pow(63.0/64, float64(l.Detail))
			return *uint256.NewInt(uint64(max(0, l.Value.Float64()+(x.Float64()-float64(base.gas))*passedOn)))
		},
		apply: func(t *trial, x *uint256.Int) { t.gas = x.Uint64() },
	},
	{
		name: inputBlock, unit: "block", inputs: taint.Number | taint.Height, ordered: true, series: blocksAhead, leaf: ahead, cheats: byRecurrence,
		apply: func(t *trial, x *uint256.Int) { t.number, t.height = t.number+x.Uint64(), t.height+x.Uint64() },
	},
	{
		name: inputTime, unit: "second", inputs: taint.Time, ordered: true, series: secondsAhead, leaf: ahead, cheats: byClock,
		apply: func(t *trial, x *uint256.Int) { t.seconds += x.Uint64() },
	},
	{
		name: inputPrice, unit: "swap", inputs: taint.Price, ordered: true, series: nudges, leaf: ahead, cheats: byRecurrence,
		apply: func(t *trial, x *uint256.Int) { t.nudge += x.Uint64() },
	},
	{
		name: inputSize, unit: "amount", inputs: sizeInputs, estimated: taint.Delta | taint.Market,
		ordered: true, series: amounts, leaf: resized, cheats: bySpike,
		apply: func(t *trial, x *uint256.Int) { t.amount = x.ToBig() },
	},
}

// sizeInputs move with a swap's size.
const sizeInputs = taint.Size | taint.Delta | taint.Market

// highestPrice is past the 100 gwei at which a hook has been seen to turn.
const highestPrice = 5000 * gwei

func itself(_ *trial, _ *taint.Leaf, x *uint256.Int) uint256.Int { return *x }

func ahead(_ *trial, l *taint.Leaf, x *uint256.Int) (sum uint256.Int) { return *sum.Add(&l.Value, x) }

// resized scales an amount with the swap's size. What the PoolManager says, such
// as the price, is taken to change in its low digits only.
func resized(base *trial, l *taint.Leaf, x *uint256.Int) (v uint256.Int) {
	if l.Input.Has(taint.Market) {
		if l.Value.BitLen() > 64 {
			return *v.Xor(&l.Value, uint256.NewInt(x.Uint64()*0x9e3779b97f4a7c15>>40))
		}
		return l.Value
	}
	var size uint256.Int
	size.SetFromBig(base.amount)
	if v.Abs(&l.Value).Mul(&v, x).Div(&v, &size); l.Value.Sign() < 0 {
		v.Neg(&v)
	}
	return v
}

// counting varies a counter by the number of further swaps.
func counting(c taint.Counter, swaps int) dimension {
	values := c.Values(swaps)
	return dimension{
		name: inputCount, unit: "swap", inputs: taint.Storage, only: c.Leaf, ordered: true, cheats: byRise,
		series: func(*prober, *sample, hints) []uint256.Int { return steps(0, 1, swaps) },
		leaf:   func(_ *trial, _ *taint.Leaf, x *uint256.Int) uint256.Int { return values[x.Uint64()] },
		apply: func(t *trial, x *uint256.Int) {
			t.writes = append(slices.Clip(t.writes), write{c.Leaf.Slot, values[x.Uint64()].Bytes32()})
		},
	}
}

func fromFloat(f float64) (x uint256.Int) {
	n, _ := big.NewFloat(f).Int(nil)
	x.SetFromBig(n)
	return x
}
