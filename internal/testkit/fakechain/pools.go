package fakechain

import (
	"encoding/binary"
	"math"
	"math/bits"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/uniswap"
)

const (
	// corePools exist from the start block. The last of them is the first v3 pool.
	corePools = 9
	v3Every   = 25
	// livePools is the most that trade at all, launches aside.
	livePools = 16_000
)

// Pool is the truth about a synthetic pool.
type Pool struct {
	uniswap.Pool
	CreatedBlock uint64
	// DepthUSD is what its liquidity is worth.
	DepthUSD float64
	// Washed pools are traded by three accounts only.
	Washed bool

	tokens [2]Token
}

// Pools returns the synthetic pools, oldest first. Pools()[0] is the busiest: ETH/USDG with no hook.
func (c *Chain) Pools() []Pool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	pools := make([]Pool, len(c.pools.ids))
	for i := range pools {
		c.pool(i, &pools[i])
	}
	return pools
}

func isV3(pool int) bool { return pool%v3Every == corePools-1 }

// poolsBefore counts the pools created before a block.
func (c *Chain) poolsBefore(block uint64) int {
	if c.cfg.Pools == 0 || block <= c.cfg.StartBlock {
		return 0
	}
	return corePools + int(mulDiv(block-1-c.cfg.StartBlock, uint64(c.cfg.Pools-corePools), c.cfg.Blocks-c.cfg.StartBlock))
}

// createdAt is the inverse of poolsBefore.
func (c *Chain) createdAt(pool int) uint64 {
	if pool < corePools && c.cfg.Pools > 0 {
		return c.cfg.StartBlock
	}
	if c.cfg.Pools <= corePools {
		return math.MaxUint64
	}
	later := uint64(c.cfg.Pools - corePools)
	return c.cfg.StartBlock + (uint64(pool-corePools+1)*(c.cfg.Blocks-c.cfg.StartBlock)+later-1)/later
}

func mulDiv(a, b, divisor uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	quotient, _ := bits.Div64(hi, lo, divisor)
	return quotient
}

// pool computes a pool from its number. No two have the same key.
func (c *Chain) pool(number int, p *Pool) {
	*p = Pool{CreatedBlock: c.createdAt(number), DepthUSD: 5e6}
	seed := c.branch(p.CreatedBlock)
	d := newDice(seed, forPool, uint64(number))
	key := &p.Key
	switch kind := d.below(100); {
	case number < corePools:
		c.corePool(number, p)
	case isV3(number):
		p.tokens = [2]Token{meme(newAddress(seed, roleMeme, number)), pick(&d, c.weth, c.weth, c.usdg)}
		key.Fee, key.TickSpacing, p.DepthUSD = 10_000, 200, d.spread(100, 1e5)
	case kind == 0: // bait: a main pair with no depth, and a fee and spacing of its own
		p.tokens = [2]Token{c.ether, c.usdg}
		key.Fee, key.TickSpacing, p.DepthUSD = uint32(1000+number%900_000), int32(100+number/900_000), 5
	default:
		own := meme(newAddress(seed, roleMeme, number))
		key.Fee, key.TickSpacing = pick(&d, uint32(3000), 10_000), 200
		if kind < 15 { // a second pool for the token before
			own, key.TickSpacing = meme(newAddress(seed, roleMeme, number-1)), 60
		}
		p.tokens = [2]Token{own, c.quoteToken(&d, seed, number)}
		if p.DepthUSD, p.Washed = d.spread(100, 1e5), d.chance(0.1); d.chance(0.35) {
			key.Hooks, key.Fee = c.hooks[d.zipf(len(c.hooks))], pick(&d, key.Fee, 0, uniswap.DynamicFee)
		}
	}
	if p.tokens[0].Address.Cmp(p.tokens[1].Address) > 0 {
		p.tokens[0], p.tokens[1] = p.tokens[1], p.tokens[0]
	}
	key.Currency0, key.Currency1, p.Protocol = p.tokens[0].Address, p.tokens[1].Address, uniswap.V4
	if isV3(number) {
		p.Protocol, p.Address = uniswap.V3, newAddress(seed, roleV3Pool, number)
	}
}

func (c *Chain) quoteToken(d *dice, seed uint64, number int) Token {
	switch n := d.below(100); {
	case n < 50:
		return c.ether
	case n < 60:
		return c.weth
	case n < 75:
		return c.usdg
	case n < 95:
		return pick(d, c.stocks...)
	}
	return meme(newAddress(seed, roleMeme, number-2))
}

func (c *Chain) corePool(number int, p *Pool) {
	p.tokens = [2]Token{c.ether, c.usdg}
	p.Key.Fee, p.Key.TickSpacing = 500, 10
	switch number {
	case 0:
		p.Key.Fee, p.Key.TickSpacing = 100, 1
	case 1:
		p.Key.Fee, p.Key.Hooks = uniswap.DynamicFee, c.hooks[0]
	case 2, 3, 4:
		p.tokens[0] = c.stocks[number-2]
	case 5:
		p.Key.Fee, p.Key.TickSpacing = 460, 9
	case 6:
		p.tokens[1] = c.stocks[0]
	default: // one in each protocol
		p.tokens[0] = c.weth
	}
}

// tradedPool picks the v4 pool of a swap: by Zipf's law among the few that live,
// which are of any age, or now and then one just launched.
func (c *Chain) tradedPool(d *dice, block uint64) int {
	existing := c.poolsBefore(block)
	number := d.zipf(min(c.cfg.Pools/10+corePools, livePools))
	if number >= corePools {
		rank := newDice(c.cfg.Seed, forRank, uint64(number))
		number = rank.below(c.cfg.Pools)
	}
	if number >= existing {
		number = d.zipf(corePools)
	}
	if d.chance(0.05) {
		number = existing - 1 - d.zipf(min(existing, 50))
		number -= number % 5 // four launches in five never trade
	}
	if isV3(number) {
		number--
	}
	return number
}

// poolTable holds the one thing about a pool that is slow to compute: its id.
type poolTable struct {
	ids []common.Hash // zero for v3

	// The indexes are filled on first use, and go by the first eight bytes. A stale entry is harmless.
	indexing     sync.Mutex
	indexed      int
	byID, bySlot map[uint64]int32
}

func (c *Chain) growPools() {
	var p Pool
	for number, total := len(c.pools.ids), c.poolsBefore(c.head+1); number < total; number++ {
		var id common.Hash
		if c.pool(number, &p); p.Protocol == uniswap.V4 {
			id = p.Key.ID()
		}
		c.pools.ids = append(c.pools.ids, id)
	}
}

func (t *poolTable) truncate(pools int) {
	t.ids, t.indexed = t.ids[:pools], min(t.indexed, pools)
}

// find returns the v4 pool whose id, or whose place in the PoolManager's storage, begins as the hash does.
func (t *poolTable) find(h common.Hash, bySlot bool) (number int, ok bool) {
	t.indexing.Lock()
	defer t.indexing.Unlock()
	if t.byID == nil {
		t.byID, t.bySlot = make(map[uint64]int32, len(t.ids)), make(map[uint64]int32, len(t.ids))
	}
	for ; t.indexed < len(t.ids); t.indexed++ {
		if id := t.ids[t.indexed]; !isV3(t.indexed) {
			t.byID[prefix(id)], t.bySlot[prefix(stateSlot(id))] = int32(t.indexed), int32(t.indexed)
		}
	}
	n, ok := t.byID[prefix(h)]
	if bySlot {
		n, ok = t.bySlot[prefix(h)]
	}
	if !ok || int(n) >= len(t.ids) {
		return 0, false
	}
	found := t.ids[n]
	if bySlot {
		found = stateSlot(found)
	}
	return int(n), prefix(found) == prefix(h)
}

func prefix(h common.Hash) uint64 { return binary.BigEndian.Uint64(h[:]) }

// stateSlot is where the PoolManager keeps a pool, in its mapping at slot 6.
func stateSlot(id common.Hash) common.Hash {
	return crypto.Keccak256Hash(id[:], common.Hash{31: 6}.Bytes())
}

// price is a pool's state at a block.
type price struct {
	usd       [2]float64 // of each token's smallest unit
	ratio     float64    // currency1 for one currency0
	liquidity float64
}

func (c *Chain) price(p *Pool, block uint64) price {
	usd0, usd1 := c.unitUSD(&p.tokens[0], block), c.unitUSD(&p.tokens[1], block)
	return price{[2]float64{usd0, usd1}, usd0 / usd1, p.DepthUSD / 2 / math.Sqrt(usd0*usd1)}
}

func (p price) sqrtX96() float64 { return math.Sqrt(p.ratio) * (1 << 96) }

var logTick = math.Log(1.0001)

func (p price) tick() int64 { return int64(math.Floor(math.Log(p.ratio) / logTick)) }

// lpFee is what a swap logs. Dynamic fees all stand at 0.3%.
func (p *Pool) lpFee() uint32 {
	if p.Key.Fee == uniswap.DynamicFee {
		return 3000
	}
	return p.Key.Fee
}
