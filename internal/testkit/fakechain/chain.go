// Package fakechain is a JSON-RPC endpoint for tests and benchmarks.
//
// A [Chain] is a seeded history shaped like mainnet's. Every block is computed
// from the seed when it is asked for, so ten million swaps take no memory. A
// [Server] puts a provider's limits and faults in front of a Chain, or of a
// real node. No EVM runs here: use internal/testkit/devnet for anything that trades.
package fakechain

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/chain"
)

// BlocksPerSecond is mainnet's rate.
const BlocksPerSecond = 10

// Config sizes a history. The zero value is an empty chain, for scripted logs.
type Config struct {
	Seed uint64
	// Blocks is the number of the head block.
	Blocks uint64
	// Pools are created evenly from the start block to the head, one in 25 of them
	// in v3. A few deep ETH, USDG and Stock Token pools come first, at the start block.
	Pools int
	// Swaps fall in the last SwapBlocks blocks, by default all after the start block.
	// Mining goes on making pools and swaps at the same rates.
	Swaps      int
	SwapBlocks uint64
	// V3Share is the part of those swaps that has v3's form. One in five of them is a fork's.
	V3Share float64
	// Hooks and Senders default to 1 for every 50 pools and 200 swaps, within mainnet's counts.
	Hooks, Senders int
	// StartBlock defaults to 1.
	StartBlock uint64
	// HeadTime is the Unix time of the head block, by default a day in December 2026.
	HeadTime uint64
	Halts    []Halt
	// Call, if set, is offered every eth_call first, also those that a lens makes.
	// It returns nil to leave one to the chain.
	Call func(to common.Address, data []byte, block uint64) []byte
}

// Halt is a pause of the sequencer just before a block.
type Halt struct{ Block, Seconds uint64 }

// Chain is a synthetic history, and the truth that a test compares with. It is
// safe for concurrent use.
type Chain struct {
	cfg     Config
	profile *chain.Profile
	genesis uint64 // the time of block 0
	market

	mu       sync.RWMutex
	head     uint64
	forks    []fork // in rising order
	reorgs   uint64
	halts    []Halt
	scripted map[uint64][]Event
	tokens   map[common.Address]Token
	pools    poolTable
}

// fork says that the blocks from one onwards belong to a new branch.
type fork struct{ block, branch uint64 }

// New computes a history. It takes about a second for each million pools.
func New(cfg Config) *Chain {
	cfg.StartBlock = cmp.Or(cfg.StartBlock, 1)
	cfg.Blocks = max(cfg.Blocks, cfg.StartBlock)
	if cfg.Pools > 0 || cfg.Swaps > 0 {
		cfg.Blocks = max(cfg.Blocks, cfg.StartBlock+1)
		cfg.Pools = max(cfg.Pools, corePools)
	}
	cfg.SwapBlocks = min(cmp.Or(cfg.SwapBlocks, cfg.Blocks), cfg.Blocks-cfg.StartBlock)
	cfg.Hooks = cmp.Or(cfg.Hooks, min(cfg.Pools/50+3, 1500))
	cfg.Senders = cmp.Or(cfg.Senders, min(cfg.Swaps/200+3, 5000))

	c := &Chain{
		cfg: cfg, profile: newProfile(cfg), head: cfg.Blocks, halts: slices.Clone(cfg.Halts),
		scripted: map[uint64][]Event{}, tokens: map[common.Address]Token{},
	}
	c.genesis = cmp.Or(cfg.HeadTime, 1_798_000_000) - c.time(c.head)
	c.market = newMarket(cfg, c.profile)
	c.growPools()
	return c
}

// newProfile keeps the built-in addresses, with the hashes of this chain's
// stand-in code and no service that a test could reach by accident.
func newProfile(cfg Config) *chain.Profile {
	p := chain.Robinhood()
	p.Name, p.StartBlock = "Fake chain", cfg.StartBlock
	p.RPCURLs, p.SourcifyURL, p.BlockscoutURL, p.ExplorerURL = []string{"http://fakechain.invalid"}, "", "", ""
	p.PriceFeeds, p.MaxBlockAgeSeconds = nil, 0
	k := &p.Contracts
	for _, contract := range []*chain.Contract{
		&k.PoolManager, &k.StateView, &k.V4Quoter, &k.V3Factory, &k.V3Quoter, &k.UniversalRouter, &k.Permit2, &k.WETH, &k.USDG,
	} {
		contract.Codehash = crypto.Keccak256Hash(standInCode(contract.Address))
	}
	p.StockTokens.ProxyCodehash = crypto.Keccak256Hash(stockProxyCode)
	return p
}

// Profile returns a copy of the chain's profile. Its one RPC URL resolves
// nowhere: use [Connect], or put a listening server's URL in its place.
func (c *Chain) Profile() *chain.Profile {
	p := *c.profile
	p.RPCURLs = slices.Clone(p.RPCURLs)
	return &p
}

// Head returns the newest block's number.
func (c *Chain) Head() uint64 {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.head
}

// Mine adds blocks and returns the new head.
func (c *Chain) Mine(blocks uint64) uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.head += blocks
	c.growPools()
	return c.head
}

// Halt makes the next block come so many seconds late.
func (c *Chain) Halt(seconds uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.halts = append(c.halts, Halt{c.head + 1, seconds})
}

// Reorg replaces the newest blocks with as many others, which have other
// hashes, pools and swaps, and no scripted logs. The start block always stays.
func (c *Chain) Reorg(depth uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	first := c.head + 1 - min(depth, c.head-c.cfg.StartBlock)
	if first > c.head {
		return
	}
	c.reorgs++
	c.forks = append(slices.DeleteFunc(c.forks, func(f fork) bool { return f.block >= first }), fork{first, c.reorgs})
	maps.DeleteFunc(c.scripted, func(block uint64, _ []Event) bool { return block >= first && block <= c.head })
	c.pools.truncate(c.poolsBefore(first))
	c.growPools()
}

// Header returns a block's true header.
func (c *Chain) Header(block uint64) chain.Header {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.header(block)
}

// Time returns a block's true Unix time.
func (c *Chain) Time(block uint64) uint64 { return c.Header(block).Time }

func (c *Chain) header(block uint64) chain.Header {
	h := chain.Header{Number: block, Hash: c.blockHash(block), Time: c.time(block), BaseFee: baseFee()}
	if block > 0 {
		h.ParentHash = c.blockHash(block - 1)
	}
	return h
}

func (c *Chain) time(block uint64) uint64 {
	t := c.genesis + block/BlocksPerSecond
	for _, halt := range c.halts {
		if halt.Block <= block {
			t += halt.Seconds
		}
	}
	return t
}

// branch is the seed of whatever happens in a block.
func (c *Chain) branch(block uint64) uint64 {
	for _, f := range slices.Backward(c.forks) {
		if f.block <= block {
			return mix(c.cfg.Seed + mix(f.branch))
		}
	}
	return c.cfg.Seed
}

func (c *Chain) blockHash(block uint64) (h common.Hash) {
	d := newDice(c.branch(block), forBlock, block)
	d.fill(h[:])
	return h
}
