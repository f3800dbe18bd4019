package probe

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/taint"
)

const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
	week   = 7 * day
	// nextBlock is how long it takes for every kind of block number to move.
	nextBlock = 12

	gwei = 1e9
	// lowestBaseFee stands in on a chain that shows next to none.
	lowestBaseFee = gwei / 100
	// walletGas is a generous wallet's limit for one swap, and mostGas what it would allow a heavy one.
	walletGas, mostGas = 5_000_000, 20_000_000
)

// maxAmount is well within what the PoolManager can count.
var maxAmount = new(big.Int).Lsh(common.Big1, 120)

// trial is one swap, with all that the hook can see of it.
type trial struct {
	// side is the index of the currency that it sells.
	side        int
	exactOutput bool
	amount      *big.Int
	// limit is as in swap.Order. For an exact output, nil is whatever it takes.
	limit *big.Int
	// after is an earlier swap. If ownAfter is set, it is this trial's wallet that must have made it.
	after    *sample
	ownAfter bool
	// opener is a swap that the wallet makes just before, in the same block.
	opener opener

	wallet common.Address
	// spare is the ETH that the wallet has left during the swap.
	spare      uint256.Int
	walletCode bool
	// router is where the router's code is copied to, if anywhere. With quoter, the quoter is asked instead.
	router   common.Address
	quoter   bool
	hookData []common.Hash

	// number, height and seconds are how far the block lies ahead.
	number, height, seconds uint64
	// hashes makes up the hashes of earlier blocks. Zero keeps the chain's.
	hashes, random    uint256.Int
	coinbase          common.Address
	baseFee, gasPrice uint256.Int
	gas               uint64

	// nudge is added to the pool's square root price, whose last digits it changes.
	nudge uint64
	// writes are made in order, just before the swap, or before its opener if it has one. Those of market are made before each.
	writes, market []write
}

// opener is an exact input. Without an amount there is none.
type opener struct {
	side   int
	amount *big.Int
}

func (t trial) paired() bool { return t.opener.amount != nil }

// write is a value for a slot.
type write struct {
	slot  taint.Slot
	value common.Hash
}

// newTrial returns an ordinary trade in the present block.
func (p *prober) newTrial(side int, exactOutput bool, amount *big.Int) trial {
	const leastSpare, moreSpare = 5e16, 2e18
	block := p.state.Block
	t := trial{
		side: side, exactOutput: exactOutput, amount: amount, wallet: p.wallet(0),
		hashes: p.draws[1], coinbase: block.Coinbase, gas: cmp.Or(p.sides[side].gas, walletGas),
	}
	t.spare.SetUint64(leastSpare + p.draws[2][0]%moreSpare)
	t.random.SetBytes(block.Random[:])
	if t.baseFee.SetFromBig(block.BaseFee); t.baseFee.IsZero() {
		t.baseFee.SetUint64(lowestBaseFee)
	}
	t.gasPrice = t.baseFee
	return t
}

// later moves a trial into the future. On Nitro, block.number counts the parent chain's blocks.
func (p *prober) later(t trial, seconds uint64) trial {
	const nitroBlocksPerSecond = 10
	number, height := seconds, seconds
	if p.state.Nitro() {
		number, height = (seconds+nextBlock-1)/nextBlock, seconds*nitroBlocksPerSecond
	}
	t.number, t.height, t.seconds = t.number+number, t.height+height, t.seconds+seconds
	return t
}

func (t trial) with(edit func(*trial)) trial {
	edit(&t)
	return t
}

// cleared empties a slot, unless the trial writes it.
func (t trial) cleared(slot taint.Slot) trial {
	t.writes = slices.Concat([]write{{slot: slot}}, t.writes)
	return t
}

// madeUpHash is the hash of the block of that age.
func madeUpHash(seed *uint256.Int, age uint64) common.Hash {
	key, suffix := seed.Bytes32(), uint256.NewInt(age).Bytes32()
	return crypto.Keccak256Hash(key[:], suffix[:])
}

func (t trial) block(b evm.Block) evm.Block {
	b.Number, b.Height, b.Time = b.Number+t.number, b.Height+t.height, b.Time+t.seconds
	b.Coinbase, b.Random, b.BaseFee = t.coinbase, t.random.Bytes32(), t.baseFee.ToBig()
	b.Tips = b.Tips || t.gasPrice != t.baseFee
	if number, height := b.Number, b.Height; !t.hashes.IsZero() {
		b.Hash = func(n uint64) common.Hash { return madeUpHash(&t.hashes, min(number-n, height-n)) }
	}
	return b
}

// scaled multiplies an amount, and keeps it one that can be swapped.
func scaled(amount *big.Int, factor float64) *big.Int {
	product, _ := new(big.Float).Mul(new(big.Float).SetInt(amount), big.NewFloat(factor)).Int(nil)
	return bounded(product)
}

func bounded(amount *big.Int) *big.Int {
	switch {
	case amount.Sign() <= 0:
		return common.Big1
	case amount.Cmp(maxAmount) > 0:
		return maxAmount
	}
	return amount
}
