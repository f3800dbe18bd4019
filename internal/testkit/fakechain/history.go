package fakechain

import (
	"encoding/binary"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/uniswap"
)

const (
	// Each pool and swap takes this many log indexes. The gaps are other contracts' logs.
	indexesPerTransaction = 3
	// positionEvery is how many swaps there are to one change of liquidity.
	positionEvery = 20
	traders       = 200_000
)

// Logs returns the true logs of the blocks from..to that match a filter.
func (c *Chain) Logs(f chain.Filter, from, to uint64) []chain.Log {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var logs []chain.Log
	for e := range c.events(f, from, to) {
		l := e.Log
		l.Topics, l.Data = slices.Clone(l.Topics), slices.Clone(l.Data)
		logs = append(logs, l)
	}
	return logs
}

// CountLogs is the length of what Logs would return, without the memory.
func (c *Chain) CountLogs(f chain.Filter, from, to uint64) (count int) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for range c.events(f, from, to) {
		count++
	}
	return count
}

// Sender returns who signed the transaction of a log on the present branch.
func (c *Chain) Sender(tx common.Hash) (common.Address, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	e, ok := c.transaction(tx)
	return e.From, ok
}

// swapsBefore counts the swaps before a block. Each boundary between blocks is
// moved at random, so counts vary while the total is exact.
func (c *Chain) swapsBefore(block uint64) uint64 {
	first := c.cfg.Blocks + 1 - c.cfg.SwapBlocks
	if block <= first || c.cfg.Swaps == 0 {
		return 0
	}
	position := (block - first) << 16
	if block != c.cfg.Blocks+1 {
		d := newDice(c.branch(block-1), forCount, block)
		position += d.next() >> 48
	}
	return mulDiv(position, uint64(c.cfg.Swaps), c.cfg.SwapBlocks<<16)
}

// nextSwapBlock is at or before the first block, from this one on, that has a swap.
func (c *Chain) nextSwapBlock(block uint64) uint64 {
	if c.cfg.Swaps == 0 {
		return math.MaxUint64
	}
	first := c.cfg.Blocks + 1 - c.cfg.SwapBlocks
	return max(block, first+mulDiv(c.swapsBefore(block)+1, c.cfg.SwapBlocks, uint64(c.cfg.Swaps))-1)
}

// walk is one pass over a range of blocks. It reuses one event.
type walk struct {
	*Chain
	filter chain.Filter
	yield  func(*Event) bool
	// What the filter may match.
	v4Pools, v3Pools, swaps, v3Swaps, positions bool

	event Event
	pool  Pool
}

// events yields the matching events in order. Each is valid until the next. The lock must be held.
func (c *Chain) events(f chain.Filter, from, to uint64) iter.Seq[*Event] {
	return func(yield func(*Event) bool) {
		wants := func(contract chain.Contract, topic common.Hash) bool {
			return allows(f.Addresses, contract.Address) && (len(f.Topics) == 0 || allows(f.Topics[0], topic))
		}
		manager := c.profile.Contracts.PoolManager
		w := walk{
			Chain: c, filter: f, yield: yield,
			v4Pools: wants(manager, uniswap.TopicInitialize), v3Pools: wants(c.profile.Contracts.V3Factory, uniswap.TopicPoolCreated),
			swaps: wants(manager, uniswap.TopicSwap), positions: wants(manager, uniswap.TopicModifyLiquidity),
			v3Swaps: c.cfg.V3Share > 0 && (len(f.Topics) == 0 || allows(f.Topics[0], uniswap.TopicV3Swap)),
		}
		scripted := slices.Sorted(maps.Keys(c.scripted))
		for block := w.next(from, scripted); block <= min(to, c.head) && w.block(block); {
			block = w.next(block+1, scripted)
		}
	}
}

func allows[T comparable](values []T, value T) bool {
	return len(values) == 0 || slices.Contains(values, value)
}

// next skips the blocks that hold nothing of interest.
func (w *walk) next(block uint64, scripted []uint64) uint64 {
	next := uint64(math.MaxUint64)
	if i, _ := slices.BinarySearch(scripted, block); i < len(scripted) {
		next = scripted[i]
	}
	if w.v4Pools || w.v3Pools || w.positions {
		next = min(next, w.createdAt(w.poolsBefore(min(block, w.head+1))))
	}
	if w.swaps || w.v3Swaps || w.positions {
		next = min(next, w.nextSwapBlock(min(block, w.head+1)))
	}
	return max(next, block)
}

// block yields one block's events: new pools, then swaps, then scripted ones.
func (w *walk) block(block uint64) bool {
	w.event.Block, w.event.BlockHash = block, w.blockHash(block)
	var index uint32
	for number, end := w.poolsBefore(block), w.poolsBefore(block+1); number < end; number++ {
		if !w.creation(number, index) {
			return false
		}
		index += indexesPerTransaction
	}
	for number, end := w.swapsBefore(block), w.swapsBefore(block+1); number < end; number++ {
		if (w.swaps || w.v3Swaps || w.positions && number%positionEvery == 0) && !w.swap(number, index) {
			return false
		}
		index += indexesPerTransaction
	}
	for _, e := range w.scripted[block] {
		e.Block, e.BlockHash, e.Index = block, w.event.BlockHash, index
		if e.TxHash == (common.Hash{}) {
			e.TxHash = w.txHash(block, index)
		}
		if w.matches(&e) && !w.yield(&e) {
			return false
		}
		index++
	}
	return true
}

func (w *walk) creation(number int, index uint32) bool {
	id, funded := w.pools.ids[number], number < corePools || number%3 == 0
	wanted := w.v3Pools
	if !isV3(number) {
		wanted = (w.v4Pools || w.positions && funded) && (len(w.filter.Topics) < 2 || allows(w.filter.Topics[1], id))
	}
	if !wanted {
		return true
	}
	e, p := &w.event, &w.pool
	w.Chain.pool(number, p)
	e.TxHash, e.From = w.txHash(e.Block, index), newAddress(w.cfg.Seed, roleTrader, number%traders)
	if isV3(number) {
		w.writePoolCreated(e, p.Pool)
		return w.emit(index)
	}
	at := w.price(p, e.Block)
	if w.writeInitialize(e, id, p.Key, at); !w.emit(index) {
		return false
	}
	w.writePosition(e, id, p, at.liquidity, uint64(number))
	return !funded || w.emit(index+1)
}

func (w *walk) swap(number uint64, index uint32) bool {
	e, p := &w.event, &w.pool
	d := newDice(w.branch(e.Block), forSwap, number)
	if d.chance(w.cfg.V3Share) {
		return w.v3Swap(&d, index)
	}
	traded := w.tradedPool(&d, e.Block)
	w.Chain.pool(traded, p)
	trader := d.below(traders)
	if p.Washed {
		trader = traders + traded*3 + trader%3
	}
	e.TxHash, e.From = w.txHash(e.Block, index), newAddress(w.cfg.Seed, roleTrader, trader)
	id, at := w.pools.ids[traded], w.price(p, e.Block)
	if number%positionEvery == 0 {
		if w.writePosition(e, id, p, at.liquidity*pick(&d, 0.01, 0.02, -0.01), number); !w.emit(index) {
			return false
		}
	}
	w.writeSwap(e, &d, id, p, at)
	return w.emit(index + 1)
}

func (w *walk) v3Swap(d *dice, index uint32) bool {
	e, p := &w.event, &w.pool
	w.Chain.pool(corePools-1+v3Every*d.zipf(1+(w.poolsBefore(e.Block)-corePools)/v3Every), p)
	if d.chance(0.2) {
		p.Address = newAddress(w.cfg.Seed, roleRouter, d.below(50))
	}
	e.TxHash, e.From = w.txHash(e.Block, index), newAddress(w.cfg.Seed, roleTrader, d.below(traders))
	w.writeV3Swap(e, d, p, w.price(p, e.Block))
	return w.emit(index + 1)
}

func (w *walk) emit(index uint32) bool {
	w.event.Index = index
	return !w.matches(&w.event) || w.yield(&w.event)
}

func (w *walk) matches(e *Event) bool {
	for i, values := range w.filter.Topics {
		if len(values) > 0 && (i >= len(e.Topics) || !allows(values, e.Topics[i])) {
			return false
		}
	}
	return allows(w.filter.Addresses, e.Address)
}

// txHash looks random, but holds its block for transaction to find.
func (c *Chain) txHash(block uint64, index uint32) (h common.Hash) {
	d := newDice(c.branch(block)+uint64(index), forTransaction, block)
	d.fill(h[:])
	binary.BigEndian.PutUint64(h[8:], mix(prefix(h))^block)
	return h
}

// transaction returns an event of a transaction, without its topics and data.
func (c *Chain) transaction(hash common.Hash) (Event, bool) {
	block := binary.BigEndian.Uint64(hash[8:]) ^ mix(prefix(hash))
	for scripted, events := range c.scripted {
		if slices.ContainsFunc(events, func(e Event) bool { return e.TxHash == hash }) {
			block = scripted
		}
	}
	for e := range c.events(chain.Filter{}, block, block) {
		if e.TxHash == hash {
			found := *e
			found.Topics, found.Data = nil, nil
			return found, true
		}
	}
	return Event{}, false
}
