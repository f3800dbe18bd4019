package fakechain

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/uniswap"
)

// Event is a log and the account that signed its transaction.
type Event struct {
	chain.Log
	From common.Address
}

// Script adds events to a block, after its synthetic ones. It fills in their
// block, index and hashes, and keeps a TxHash that is set. The block may lie
// ahead of the head, and appears when it is mined.
func (c *Chain) Script(block uint64, events ...Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.scripted[block] = append(c.scripted[block], events...)
}

// MineWith adds one block that ends in these events, and returns its number.
func (c *Chain) MineWith(events ...Event) uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.head++
	c.scripted[c.head] = append(c.scripted[c.head], events...)
	c.growPools()
	return c.head
}

// Initialize is the event of a new v4 pool, at the price of one for one.
func (c *Chain) Initialize(key uniswap.PoolKey) (e Event) {
	c.writeInitialize(&e, key.ID(), key, price{ratio: 1})
	return e
}

// PoolCreated is the event of a new v3 pool.
func (c *Chain) PoolCreated(pool uniswap.Pool) (e Event) {
	c.writePoolCreated(&e, pool)
	return e
}

// Swap is the event of a v4 swap.
func (c *Chain) Swap(s uniswap.Swap) (e Event) {
	e.begin(c.profile.Contracts.PoolManager.Address, uniswap.TopicSwap, s.PoolID, addressWord(s.Sender))
	e.words(bigWord(s.Amount0.Big()), bigWord(s.Amount1.Big()), s.SqrtPriceX96.Bytes32(), s.Liquidity.Bytes32(),
		intWord(int64(s.Tick)), intWord(int64(s.Fee)))
	return e
}

// ModifyLiquidity is the event of a change to a v4 position.
func (c *Chain) ModifyLiquidity(m uniswap.ModifyLiquidity) (e Event) {
	e.begin(c.profile.Contracts.PoolManager.Address, uniswap.TopicModifyLiquidity, m.PoolID, addressWord(m.Sender))
	e.words(intWord(int64(m.TickLower)), intWord(int64(m.TickUpper)), bigWord(m.Delta), m.Salt)
	return e
}

func (c *Chain) writeInitialize(e *Event, id common.Hash, key uniswap.PoolKey, at price) {
	e.begin(c.profile.Contracts.PoolManager.Address, uniswap.TopicInitialize, id, addressWord(key.Currency0), addressWord(key.Currency1))
	e.words(intWord(int64(key.Fee)), intWord(int64(key.TickSpacing)), addressWord(key.Hooks), floatWord(at.sqrtX96()), intWord(at.tick()))
}

func (c *Chain) writePoolCreated(e *Event, pool uniswap.Pool) {
	key := pool.Key
	e.begin(c.profile.Contracts.V3Factory.Address, uniswap.TopicPoolCreated, addressWord(key.Currency0), addressWord(key.Currency1), intWord(int64(key.Fee)))
	e.words(intWord(int64(key.TickSpacing)), addressWord(pool.Address))
}

// writePosition adds or removes a share of a pool's liquidity, over the full range.
func (c *Chain) writePosition(e *Event, id common.Hash, p *Pool, liquidity float64, salt uint64) {
	edge := int64(887272 / p.Key.TickSpacing * p.Key.TickSpacing)
	e.begin(c.profile.Contracts.PoolManager.Address, uniswap.TopicModifyLiquidity, id, addressWord(c.profile.Contracts.PositionManager.Address))
	e.words(intWord(-edge), intWord(edge), floatWord(liquidity), intWord(int64(salt)))
}

// trade draws a swap's amounts, with the trader's signs, and moves the price a little.
func trade(d *dice, p *Pool, at *price) (amounts [2]float64) {
	usd := min(d.spread(1, 5000), p.DepthUSD/100)
	at.ratio *= 0.999 + 0.002*d.unit()
	paid := d.below(2)
	amounts[paid] = -usd / at.usd[paid]
	amounts[1-paid] = usd * (1 - float64(p.lpFee())/1e6) / at.usd[1-paid]
	return amounts
}

func (c *Chain) writeV3Swap(e *Event, d *dice, p *Pool, at price) {
	amounts, router := trade(d, p, &at), addressWord(c.routers[d.zipf(len(c.routers))])
	e.begin(p.Address, uniswap.TopicV3Swap, router, router)
	e.words(floatWord(-amounts[0]), floatWord(-amounts[1]), floatWord(at.sqrtX96()), floatWord(at.liquidity), intWord(at.tick()))
}

func (c *Chain) writeSwap(e *Event, d *dice, id common.Hash, p *Pool, at price) {
	amounts := trade(d, p, &at)
	const beforeSwapReturnsDelta = 0x08
	if p.Key.Hooks[19]&beforeSwapReturnsDelta != 0 && d.chance(0.05) {
		amounts = [2]float64{} // the hook filled it
	}
	e.begin(c.profile.Contracts.PoolManager.Address, uniswap.TopicSwap, id, addressWord(c.routers[d.zipf(len(c.routers))]))
	e.words(floatWord(amounts[0]), floatWord(amounts[1]), floatWord(at.sqrtX96()), floatWord(at.liquidity), intWord(at.tick()), intWord(int64(p.lpFee())))
}

// begin starts an event over, reusing its memory.
func (e *Event) begin(address common.Address, topics ...common.Hash) {
	e.Address, e.Topics, e.Data = address, append(e.Topics[:0], topics...), e.Data[:0]
}

func (e *Event) words(words ...common.Hash) {
	for i := range words {
		e.Data = append(e.Data, words[i][:]...)
	}
}

func addressWord(a common.Address) (w common.Hash) {
	copy(w[12:], a[:])
	return w
}

func intWord(n int64) (w common.Hash) {
	for at := 0; at < 24; at += 8 {
		binary.BigEndian.PutUint64(w[at:], uint64(n>>63))
	}
	binary.BigEndian.PutUint64(w[24:], uint64(n))
	return w
}

func bigWord(n *big.Int) common.Hash {
	var w uint256.Int
	w.SetFromBig(n) // in two's complement if negative
	return w.Bytes32()
}

func floatWord(x float64) common.Hash {
	fraction, exponent := math.Frexp(math.Abs(x))
	var w uint256.Int
	if w.SetUint64(uint64(fraction * (1 << 63))); exponent >= 63 {
		w.Lsh(&w, uint(exponent-63))
	} else {
		w.Rsh(&w, uint(63-exponent))
	}
	if x < 0 {
		w.Neg(&w)
	}
	return w.Bytes32()
}
