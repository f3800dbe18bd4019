package nodeprobe

import (
	"math"
	"math/big"
	"slices"
)

const (
	// roomyGas is a generous wallet's limit for one swap.
	roomyGas = 5_000_000
	// mostGas leaves the rest of a transaction room under the chain's cap of 32 million.
	mostGas = 20_000_000
	// searchWords is how much of the tick bitmap a first trial may cross. Without
	// a limit, one that runs out of liquidity would use all the call's gas.
	searchWords = 64
)

var (
	dust      = big.NewInt(100)
	maxAmount = new(big.Int).Lsh(big.NewInt(1), 120)
	// A swap's price limit must be strictly inside these.
	lowestPrice     = big.NewInt(4295128739)
	highestPrice, _ = new(big.Int).SetString("1461446703485210103287273052203988822378723970342", 10)
)

// firstTrials returns both directions at each size, smallest first.
func (p *poolProbe) firstTrials() []trial {
	reserve0 := new(big.Int).Lsh(p.liquidity, 96)
	reserve0.Div(reserve0, p.price)
	reserve1 := new(big.Int).Mul(p.liquidity, p.price)
	reserve1.Rsh(reserve1, 96)

	var trials []trial
	amounts := [2][]*big.Int{sizes(reserve0), sizes(reserve1)}
	for n := range max(len(amounts[0]), len(amounts[1])) {
		for side, list := range amounts {
			if n < len(list) {
				trials = append(trials, trial{ZeroForOne: side == 0, Amount: list[n], Limit: p.searchLimit(side == 0)})
			}
		}
	}
	return trials
}

// sizes runs from a millionth to a tenth of a pool's virtual reserve. A pool
// that shows next to none may still trade, at the edge of its range or on the
// hook's own curve, and gets sizes that span all usual decimals.
func sizes(reserve *big.Int) []*big.Int {
	power := func(n int64) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(n), nil) }
	var amounts []*big.Int
	if reserve.Cmp(power(9)) < 0 {
		for _, digits := range []int64{4, 6, 8, 11, 14, 16, 18, 21} {
			amounts = append(amounts, power(digits))
		}
		return amounts
	}
	if reserve.Cmp(maxAmount) > 0 {
		reserve = maxAmount
	}
	for _, digits := range []int64{6, 4, 3, 2, 1} {
		amounts = append(amounts, new(big.Int).Div(reserve, power(digits)))
	}
	return amounts
}

// searchLimit returns zero where the whole range of prices is cheap to cross.
func (p *poolProbe) searchLimit(zeroForOne bool) *big.Int {
	ticks := float64(searchWords * 256 * p.key.TickSpacing)
	if zeroForOne {
		ticks = -ticks
	}
	price := toFloat(p.price) * math.Pow(1.0001, ticks/2)
	if price <= 2*toFloat(lowestPrice) || price >= toFloat(highestPrice)/2 {
		return new(big.Int)
	}
	limit, _ := big.NewFloat(price).Int(nil)
	return limit
}

// worthRepeating drops the trials that ran out of liquidity, and puts those
// that traded first. One that reverted stays: a hook may serve only the router.
func worthRepeating(bare []sample) []sample {
	var traded, refused []sample
	for _, s := range bare {
		if s.filled() {
			traded = append(traded, s)
		} else if s.There.Status != done {
			refused = append(refused, s)
		}
	}
	return slices.Concat(traded, refused)
}

// A gasRule picks a swap's gas limit from what it did in the bare call.
type gasRule func(bare sample) uint64

func allGas(sample) uint64 { return 0 }

// tightGas is what a wallet would set after eth_estimateGas.
func tightGas(bare sample) uint64 {
	if !bare.filled() {
		return roomyGas
	}
	used := bare.There.Gas
	if bare.Back.Status == done {
		used = max(used, bare.Back.Gas)
	}
	return min(used*3/2+100_000, mostGas)
}

func ampleGas(bare sample) uint64 { return max(tightGas(bare), roomyGas) }

// repeat makes the bare trials again in another setting. Those known to fill
// lose their price limit, since the router sets none.
func repeat(bare []sample, s setting, gas gasRule) *run {
	r := &run{setting: s}
	for _, b := range bare {
		t := b.trial
		if t.Gas = gas(b); b.filled() {
			t.Limit = new(big.Int)
		}
		r.trials = append(r.trials, t)
	}
	return r
}
