package quality

import (
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/routing/internal/graph"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/uniswap"
)

const hookGas = 30_000

var weth = common.Address{0x0b}

// The tokens of every market, with the dollar value of one base unit.
var (
	eth, usdg, nvda, aapl, meme = common.Address{}, common.Address{0x5f}, common.Address{0xd0}, common.Address{0xaf}, common.Address{0x01}

	hubs = []common.Address{eth, usdg, nvda, aapl}
	usd  = map[common.Address]float64{eth: 3000e-18, usdg: 1e-6, nvda: 180e-18, aapl: 250e-18, meme: 0.002e-9}
)

// pool is the truth about a pool: all its ticks, and the share of the output that its hook keeps.
type pool struct {
	*snapshot.Pool
	state   uniswap.State
	takeBps int64
}

// trade is a random trade on a random market.
type trade struct {
	graph.Trade
	pools []*pool
	usd   float64
	// gasCost is the price of one gas in the sought token.
	gasCost float64
}

func logUniform(r *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, r.Float64())
}

// newTrade draws a trade of $10 to $1M at 0.01 to 0.5 gwei. An exact output gets a market of v4
// and native ETH only, where the router can run any plan backwards.
func newTrade(seed uint64, exactOutput bool) *trade {
	r := rand.New(rand.NewPCG(seed, 5))
	t := &trade{usd: logUniform(r, 10, 1e6)}
	for _, pair := range []struct {
		a, b        common.Address
		least, most int
		depth       float64
	}{
		{eth, usdg, 6, 14, 2e7}, {nvda, usdg, 2, 5, 5e6}, {eth, nvda, 0, 3, 2e6}, {aapl, usdg, 1, 4, 3e6},
		{eth, aapl, 0, 2, 1e6}, {nvda, aapl, 0, 1, 5e5}, {meme, nvda, 1, 3, 1e6}, {meme, eth, 0, 1, 1e5},
	} {
		for i := range pair.least + r.IntN(pair.most-pair.least+1) {
			// The first pool of a pair is its main one. The rest range down to dust.
			depth := pair.depth * logUniform(r, []float64{0.2, 1e-5}[min(i, 1)], 1)
			t.pools = append(t.pools, newPool(r, pair.a, pair.b, depth, i, !exactOutput))
		}
	}

	tokens := append(slices.Clone(hubs), meme, eth, usdg)
	for t.TokenIn == t.TokenOut {
		t.TokenIn, t.TokenOut = tokens[r.IntN(len(tokens))], tokens[r.IntN(len(tokens))]
	}
	t.Via = slices.DeleteFunc(slices.Clone(hubs), func(a common.Address) bool { return a == t.TokenIn || a == t.TokenOut })
	t.WETH, t.ExactOutput = weth, exactOutput
	fixed, sought := t.ends()
	t.Amount = snapshot.Int(t.usd / usd[fixed])
	t.gasCost = logUniform(r, 1e7, 5e8) * usd[eth] / usd[sought]
	return t
}

func (t *trade) ends() (fixed, sought common.Address) {
	if t.ExactOutput {
		return t.TokenOut, t.TokenIn
	}
	return t.TokenIn, t.TokenOut
}

func newPool(r *rand.Rand, a, b common.Address, depth float64, rank int, mixed bool) *pool {
	tier := [][2]int32{{83, 1}, {100, 1}, {460, 9}, {500, 10}, {500, 10}, {3000, 60}, {3000, 60}, {10_000, 200}}[r.IntN(8)]
	id := uniswap.Pool{Protocol: uniswap.V4, Key: uniswap.PoolKey{Fee: uint32(tier[0] + int32(rank)), TickSpacing: tier[1]}}
	p := &pool{}
	switch kind := r.IntN(10); {
	case kind < 3 && mixed:
		id.Protocol, id.Address = uniswap.V3, common.BigToAddress(big.NewInt(r.Int64()))
	case kind >= 8:
		id.Key.Hooks, p.takeBps = common.Address{0: byte(rank), 19: 0x44}, r.Int64N(20)
	}
	currencies := []common.Address{a, b}
	if i := slices.Index(currencies, eth); i >= 0 && mixed && (id.Protocol == uniswap.V3 || r.IntN(5) == 0) {
		currencies[i] = weth
	}
	slices.SortFunc(currencies, common.Address.Cmp)
	id.Key.Currency0, id.Key.Currency1 = currencies[0], currencies[1]
	p.Pool = snapshot.NewPool(id, weth)
	p.Rank = rank

	// Arbitrage keeps a price within its fee of the market, and leaves small pools further off.
	off := (2*r.Float64() - 1) * (float64(id.Key.Fee)/1e6 + min(2/depth, 0.05) + 2e-4)
	tick := int32(math.Log(usd[p.Assets[0]]/usd[p.Assets[1]]*(1+off)) / math.Log(1.0001))
	p.state = newState(r, id, tick, depth/2/usd[p.Assets[1]], rank == 0)
	return p
}

// newState spreads an amount of currency1, and as much worth of currency0, over random ranges.
func newState(r *rand.Rand, id uniswap.Pool, tick int32, amount1 float64, fullRange bool) uniswap.State {
	root, spacing := math.Pow(1.0001, (float64(tick)+0.5)/2), id.Key.TickSpacing
	s := uniswap.State{
		Protocol: id.Protocol, Tick: tick, TickSpacing: spacing, LPFee: id.Key.Fee,
		SqrtPriceX96: *uint256.MustFromBig(snapshot.Int(root * 0x1p48)), KnownFrom: uniswap.MinTick, KnownTo: uniswap.MaxTick,
	}
	s.SqrtPriceX96.Lsh(&s.SqrtPriceX96, 48)
	nets, positions := map[int32]*big.Int{}, 1+r.IntN(24)
	for i := range positions {
		width := logUniform(r, 20, 8000)
		middle := float64(tick) + 0.6*width*r.NormFloat64()
		if i == 0 && fullRange {
			width, middle = 60_000, float64(tick)
		}
		lower := int32(math.Floor((middle-width)/float64(spacing))) * spacing
		upper := int32(math.Floor((middle+width)/float64(spacing))+1) * spacing
		liquidity := snapshot.Int(1 + amount1/float64(positions)/root/(1-math.Pow(1.0001, -float64(upper-lower)/4)))
		for edge, net := range map[int32]*big.Int{lower: liquidity, upper: new(big.Int).Neg(liquidity)} {
			if nets[edge] == nil {
				nets[edge] = new(big.Int)
			}
			nets[edge].Add(nets[edge], net)
		}
		if lower <= tick && tick < upper {
			s.Liquidity.Add(&s.Liquidity, uint256.MustFromBig(liquidity))
		}
	}
	for _, index := range slices.Sorted(maps.Keys(nets)) {
		words, _ := uint256.FromBig(nets[index])
		s.Ticks = append(s.Ticks, uniswap.Tick{Index: index, LiquidityNet: uniswap.Int128{Hi: int64(words[1]), Lo: words[0]}})
	}
	return s
}

// swap is what the chain would answer: the other amount and the gas beyond the leg's own, or nil.
func (t *trade) swap(h snapshot.Hop, given *big.Int) (sought *big.Int, gas float64) {
	p := t.truth(h.Pool)
	amount, swap := uint256.MustFromBig(given), p.state.ExactIn
	if t.ExactOutput {
		swap = p.state.ExactOut
	}
	fill, err := swap(h.ZeroForOne, amount)
	if err != nil || fill.Stop != uniswap.Filled || fill.Out.IsZero() {
		return nil, 0
	}
	sought, share := fill.Out.ToBig(), 10_000-p.takeBps
	if t.ExactOutput {
		sought, share = fill.In.ToBig(), 10_000+p.takeBps
	}
	if gas = 20_000 * float64(fill.TicksCrossed); p.Hooked() {
		gas += hookGas
	}
	return sought.Div(sought.Mul(sought, big.NewInt(share)), big.NewInt(10_000)), gas
}

func (t *trade) truth(p *snapshot.Pool) *pool {
	return t.pools[slices.IndexFunc(t.pools, func(q *pool) bool { return q.Pool == p })]
}

// across returns the assets of a hop in the direction that leads away from the fixed amount.
func (t *trade) across(h snapshot.Hop) (from, to common.Address) {
	if t.ExactOutput {
		return h.Out(), h.In()
	}
	return h.In(), h.Out()
}

// leg is a hop and its weight among the hops out of the same asset.
type leg struct {
	snapshot.Hop
	weight float64
}

// score is the referee of every method. It runs ordered legs with exact math, and returns the
// result net of gas (negated for an exact output) and the gross result.
func (t *trade) score(legs []leg) (net, gross float64) {
	fixed, sought := t.ends()
	held := map[common.Address]*big.Int{fixed: new(big.Int).Set(t.Amount), sought: new(big.Int)}
	gas := t.fixedGas(legs)
	for i, l := range legs {
		from, to := t.across(l.Hop)
		rest := new(big.Int)
		for _, later := range legs[i:] {
			if source, _ := t.across(later.Hop); source == from {
				rest.Add(rest, snapshot.Int(later.weight+1))
			}
		}
		given := new(big.Int).Mul(held[from], snapshot.Int(l.weight+1))
		held[from].Sub(held[from], given.Div(given, rest))
		result, more := t.swap(l.Hop, given)
		if result == nil {
			return math.Inf(-1), 0
		}
		if held[to] != nil {
			result.Add(result, held[to])
		}
		held[to], gas = result, gas+more
	}
	if gross = snapshot.Float(held[sought]); gross == 0 {
		return math.Inf(-1), 0
	}
	return t.sign()*gross - gas*t.gasCost, gross
}

func (t *trade) sign() float64 {
	if t.ExactOutput {
		return -1
	}
	return 1
}

func (t *trade) fixedGas(legs []leg) float64 {
	gas := float64(graph.BaseGas)
	native, wrapped, v3, v4 := t.TokenIn == eth || t.TokenOut == eth, false, false, false
	for _, l := range legs {
		native, wrapped = native || l.Key.Currency0 == eth, wrapped || l.Key.Currency0 == weth || l.Key.Currency1 == weth
		if l.Protocol == uniswap.V3 {
			gas, v3 = gas+graph.V3Gas, true
		} else {
			gas, v4 = gas+graph.V4Gas, true
		}
	}
	if native && wrapped {
		gas += graph.WrapGas
	}
	if v3 && v4 {
		gas += graph.MixGas
	}
	return gas
}

// paths returns every path of up to so many hops through the given intermediates.
func (t *trade) paths(maxHops int, via []common.Address) (paths [][]snapshot.Hop) {
	fixed, sought := t.ends()
	var extend func(path []snapshot.Hop, visited []common.Address)
	extend = func(path []snapshot.Hop, visited []common.Address) {
		for _, p := range t.pools {
			for _, h := range p.Hops() {
				switch from, to := t.across(h); {
				case from != visited[len(path)] || slices.Contains(visited, to):
				case to == sought:
					paths = append(paths, append(slices.Clone(path), h))
				case len(path)+1 < maxHops && slices.Contains(via, to):
					extend(append(slices.Clone(path), h), append(slices.Clone(visited), to))
				}
			}
		}
	}
	extend(nil, []common.Address{fixed})
	return paths
}
