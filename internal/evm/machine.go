package evm

import (
	"context"
	"crypto/rand"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/lru"
	"github.com/ethereum/go-ethereum/core/vm"

	"github.com/hookline/hookline/chain"
)

// What a Machine remembers between blocks comes to about 80 MB at most.
const (
	codeCacheBytes = 48 << 20
	lastSeenValues = 128 << 10
)

// Machine is the local back end: go-ethereum's EVM, on state that is fetched
// from the node as runs need it. It is safe for concurrent use, and concurrent
// runs share their requests.
type Machine struct {
	client *chain.Client
	// caller and home are where the fetcher runs. They are random, or a contract
	// could tell by their state that it runs here.
	caller, home common.Address

	code      *lru.SizeConstrainedCache[common.Hash, []byte]
	jumpDests jumpDestCache
	// lastSeen holds values of any block. They guide runs to what is worth
	// fetching, and never reach a result.
	lastSeen *lru.Cache[key, common.Hash]

	// cpus bounds the runs in progress, and so the memory that they hold.
	cpus chan struct{}
	// busy counts the runs that have a CPU or wait for one.
	busy  atomic.Int64
	queue queue
}

// NewMachine returns a machine that fetches through the client.
func NewMachine(c *chain.Client) *Machine {
	m := &Machine{
		client:    c,
		code:      lru.NewSizeConstrainedCache[common.Hash, []byte](codeCacheBytes),
		jumpDests: jumpDestCache{lru.NewSizeConstrainedCache[common.Hash, vm.BitVec](codeCacheBytes / 8)},
		lastSeen:  lru.NewCache[key, common.Hash](lastSeenValues),
		cpus:      make(chan struct{}, min(runtime.GOMAXPROCS(0), maxRunsAtOnce)),
	}
	_, _ = rand.Read(m.caller[:])
	_, _ = rand.Read(m.home[:])
	return m
}

// At returns the state at the end of a block, which may be [chain.Latest].
func (m *Machine) At(ctx context.Context, block uint64) (*State, error) {
	var h Header
	if err := m.client.Do(ctx, headerCall(block, &h)); err != nil {
		return nil, fmt.Errorf("read a block's header: %w", err)
	}
	if block != chain.Latest && h.Number != block {
		return nil, fmt.Errorf("asked for block %d and got block %d", block, h.Number)
	}
	return m.After(h), nil
}

// After returns the state at the end of a block whose header is at hand.
func (m *Machine) After(h Header) *State {
	base := m.newSnapshot(h.Number, h)
	return newState(base, h.context(base))
}

// Before returns the state on which a block began, in that block's context.
func (m *Machine) Before(h Header) *State {
	return newState(m.newSnapshot(h.Number-1, h), h.context(m.newSnapshot(h.Number, h)))
}

func (m *Machine) acquireCPU() {
	m.busy.Add(1)
	m.cpus <- struct{}{}
}

func (m *Machine) releaseCPU() {
	<-m.cpus
	m.busy.Add(-1)
}

type jumpDestCache struct {
	*lru.SizeConstrainedCache[common.Hash, vm.BitVec]
}

func (c jumpDestCache) Load(codeHash common.Hash) (vm.BitVec, bool) { return c.Get(codeHash) }
func (c jumpDestCache) Store(codeHash common.Hash, dests vm.BitVec) { c.Add(codeHash, dests) }
