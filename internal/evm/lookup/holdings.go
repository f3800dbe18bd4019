package lookup

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/uniswap"
)

var (
	slot0     = crypto.Keccak256([]byte("slot0()"))[:4]
	liquidity = crypto.Keccak256([]byte("liquidity()"))[:4]
	balanceOf = crypto.Keccak256([]byte("balanceOf(address)"))[:4]
)

const maxTick = 887272

// Holdings are a pool's reserves, in base units. They are estimates, for
// valuing. The zero value is a pool that could not be read.
type Holdings struct {
	// Price is of currency0 in currency1. Liquidity is that in range.
	Price, Liquidity float64
	// Amounts are a v3 pool's balances, and what a v4 pool's positions could withdraw without their fees.
	Amounts [2]float64
	// ProtocolFees are by the currency paid, in millionths: of the payment in v4, and of the fee in v3.
	ProtocolFees [2]uint32
}

// HoldingsCost is about how many storage slots Holdings reads for a pool.
func HoldingsCost(pool uniswap.Pool) int {
	if pool.Protocol == uniswap.V3 {
		return 40 // four calls, each through an account or two
	}
	first, last := bitmapWords(pool.Key.TickSpacing)
	return last - first + 3
}

// Holdings reads pools at one block, in at most three round trips.
func (c Chain) Holdings(ctx context.Context, block uint64, pools []uniswap.Pool) ([]Holdings, error) {
	all := make([]Holdings, len(pools))
	var v4 []*v4Pool
	var v3 []*Holdings
	var reads []evm.Read
	for i, pool := range pools {
		if pool.Protocol == uniswap.V4 {
			v4 = append(v4, &v4Pool{base: poolSlot(pool.ID()), spacing: pool.Key.TickSpacing, into: &all[i]})
			continue
		}
		balance := slices.Concat(balanceOf, common.LeftPadBytes(pool.Address[:], wordSize))
		v3, reads = append(v3, &all[i]), append(reads,
			evm.Read{To: pool.Address, Data: slot0, Gas: 20_000, MaxReply: 7 * wordSize}, evm.Read{To: pool.Address, Data: liquidity, Gas: 20_000, MaxReply: wordSize},
			evm.Read{To: pool.Key.Currency0, Data: balance, MaxReply: wordSize}, evm.Read{To: pool.Key.Currency1, Data: balance, MaxReply: wordSize})
	}
	if len(reads) > 0 {
		replies, at, err := evm.ReadAll(ctx, c.Client, block, reads)
		if err != nil {
			return nil, err
		}
		for i, into := range v3 {
			*into = v3Holdings(replies[4*i:])
		}
		block = at
	}
	return all, c.readV4Holdings(ctx, block, v4)
}

func v3Holdings(replies []evm.Reply) (h Holdings) {
	var values [4]float64
	for i := range values {
		n := replies[i].Uint()
		if n == nil || len(replies[0].Data) < 6*wordSize {
			return h
		}
		values[i], _ = n.Float64()
	}
	root := values[0] / (1 << 96)
	h = Holdings{Price: root * root, Liquidity: values[1], Amounts: [2]float64(values[2:])}
	// The protocol takes one nth of a fee: four bits for each currency.
	packed := replies[0].Data[6*wordSize-1]
	for i, n := range []byte{packed & 15, packed >> 4} {
		if n != 0 {
			h.ProtocolFees[i] = 1e6 / uint32(n)
		}
	}
	return h
}

// v4Pool gathers a pool's state from the PoolManager, which keeps all pools' money together.
type v4Pool struct {
	base    uint256.Int
	spacing int32
	into    *Holdings

	slot0, liquidity common.Hash
	ticks            []tick // in rising order
}

// tick is where positions begin or end, and what that adds to the liquidity going up.
type tick struct {
	index int
	net   *big.Int
}

// bitmapWords are the keys of the first and last word of a pool's bitmap of ticks.
func bitmapWords(spacing int32) (first, last int) {
	edge := maxTick / int(spacing)
	return -edge >> 8, edge >> 8
}

func (c Chain) readV4Holdings(ctx context.Context, block uint64, pools []*v4Pool) error {
	var slots []common.Hash
	for _, p := range pools {
		slots = append(slots, field(p.base, slot0Field), field(p.base, liquidityField))
		for key, last := bitmapWords(p.spacing); key <= last; key++ {
			slots = append(slots, entry(p.base, bitmapField, key))
		}
	}
	words, block, err := c.managerSlots(ctx, block, slots)
	if err != nil {
		return err
	}
	slots = nil
	for _, p := range pools {
		words = p.takeBitmap(words)
		for _, t := range p.ticks {
			slots = append(slots, entry(p.base, ticksField, t.index))
		}
	}
	if words, _, err = c.managerSlots(ctx, block, slots); err != nil {
		return err
	}
	for _, p := range pools {
		for i := range p.ticks {
			// The upper half of a tick's first word is its signed net liquidity.
			net := new(uint256.Int).SetBytes32(words[i][:])
			net.SRsh(net, 128)
			p.ticks[i].net = uniswap.Int128{Hi: int64(net[1]), Lo: net[0]}.Big()
		}
		words = words[len(p.ticks):]
		*p.into = p.holdings()
	}
	return nil
}

// takeBitmap uses the pool's words of the first round, and returns the rest.
func (p *v4Pool) takeBitmap(words []common.Hash) []common.Hash {
	p.slot0, p.liquidity, words = words[0], words[1], words[2:]
	for key, last := bitmapWords(p.spacing); key <= last; key, words = key+1, words[1:] {
		for bits, bit := words[0].Big(), 0; bit < bits.BitLen(); bit++ {
			if bits.Bit(bit) == 1 {
				p.ticks = append(p.ticks, tick{index: (key<<8 + bit) * int(p.spacing)})
			}
		}
	}
	return words
}

// holdings adds up the ranges above the price, which hold currency0, and those below.
func (p *v4Pool) holdings() (h Holdings) {
	root := new(uint256.Int).SetBytes(p.slot0[12:]).Float64() / (1 << 96)
	if root == 0 {
		return h
	}
	inRange := new(big.Int).SetBytes(p.liquidity[16:])
	h.Price = root * root
	h.Liquidity, _ = inRange.Float64()
	fees := uint32(p.slot0[6])<<16 | uint32(p.slot0[7])<<8 | uint32(p.slot0[8])
	h.ProtocolFees = [2]uint32{fees & 0xfff, fees >> 12}

	above, _ := slices.BinarySearchFunc(p.ticks, int(slot0Tick(p.slot0))+1, func(t tick, index int) int { return t.index - index })
	up, down := slices.Concat(p.ticks[above:], []tick{{maxTick, new(big.Int)}}), slices.Concat([]tick{{-maxTick, new(big.Int)}}, p.ticks[:above])
	slices.Reverse(down)
	for side, ticks := range [][]tick{up, down} {
		// Going down, the amount is the fall of the price's root; going up, of its inverse.
		sign := float64(2*side - 1)
		from, active := math.Pow(root, sign), new(big.Int).Set(inRange)
		for _, t := range ticks {
			to := math.Exp(sign * float64(t.index) / 2 * math.Log1p(0.0001))
			size, _ := active.Float64()
			h.Amounts[side] += size * max(0, from-to)
			if from = to; side == 0 {
				active.Add(active, t.net)
			} else {
				active.Sub(active, t.net)
			}
		}
	}
	return h
}
