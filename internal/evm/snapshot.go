package evm

import (
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/params"
)

// All state is a map from keys to words.
type key struct {
	kind    kind
	address common.Address
	word    common.Hash
}

type kind uint8

const (
	// The chain holds these.
	balanceKind  kind = iota
	codeHashKind      // zero for an account that does not exist
	codeKind          // only asked for: code is kept by its hash
	nonceKind
	slotKind
	blockHashKind
	arbBlockHashKind

	// deployedKind marks a contract that a local run made, whose storage began empty.
	deployedKind

	// These end with their transaction.
	transientKind
	warmAccountKind
	warmSlotKind
	newContractKind
	destroyedKind
	refundKind

	// familyKind is a slot of any contract with a given code.
	familyKind
)

func (k kind) of(address common.Address) key { return key{kind: k, address: address} }

// fetchedAs is the key to ask for. An account's balance comes with its codehash.
func (k key) fetchedAs() key {
	if k.kind == balanceKind {
		return codeHashKind.of(k.address)
	}
	return k
}

func familyKey(codeHash, slot common.Hash) key {
	return key{familyKind, common.BytesToAddress(codeHash[:]), slot}
}

func hasCode(codeHash common.Hash) bool {
	return codeHash != common.Hash{} && codeHash != types.EmptyCodeHash
}

// snapshot is what has been fetched of the chain's state at the end of one block.
type snapshot struct {
	machine *Machine
	block   uint64
	// header is of that block, or of the next if that one is being replayed.
	header Header
	config *params.ChainConfig

	mu     sync.RWMutex
	values map[key]common.Hash
	code   map[common.Hash][]byte
}

func (m *Machine) newSnapshot(block uint64, h Header) *snapshot {
	return &snapshot{
		machine: m, block: block, header: h, config: h.config(m.client.ChainID()),
		values: map[key]common.Hash{}, code: map[common.Hash][]byte{},
	}
}

func (s *snapshot) value(k key) (common.Hash, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	v, ok := s.values[k]
	return v, ok
}

func (s *snapshot) codeOf(hash common.Hash) ([]byte, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	code, ok := s.code[hash]
	return code, ok
}

func (s *snapshot) has(k key) bool {
	if k.kind != codeKind {
		_, ok := s.value(k)
		return ok
	}
	_, ok := s.codeOf(k.word)
	return ok
}

func (s *snapshot) put(k key, v common.Hash) {
	s.mu.Lock()
	s.values[k] = v
	codeHash := s.values[codeHashKind.of(k.address)]
	s.mu.Unlock()

	s.machine.lastSeen.Add(k, v)
	if k.kind == slotKind && hasCode(codeHash) && v != (common.Hash{}) {
		s.machine.lastSeen.Add(familyKey(codeHash, k.word), v)
	}
}

// putAccount stores an account, with its code if that was sent or is cached.
func (s *snapshot) putAccount(address common.Address, codeHash, balance common.Hash, code []byte) {
	if len(code) > 0 {
		s.putCode(codeHash, code)
	} else if cached, ok := s.machine.code.Get(codeHash); ok {
		s.putCode(codeHash, cached)
	}
	if codeHash == (common.Hash{}) {
		s.put(nonceKind.of(address), common.Hash{})
	}
	s.put(balanceKind.of(address), balance)
	s.put(codeHashKind.of(address), codeHash)
}

func (s *snapshot) putCode(hash common.Hash, code []byte) {
	s.mu.Lock()
	s.code[hash] = code
	s.mu.Unlock()
	s.machine.code.Add(hash, code)
}

// guess returns what a value that has not been fetched is likely to be, and whether it has been seen before.
func (s *snapshot) guess(k key) (v common.Hash, seen bool) {
	lastSeen := s.machine.lastSeen
	if v, seen = lastSeen.Get(k); seen {
		return v, true
	}
	switch k.kind {
	case balanceKind:
		return common.Hash{16: 1}, false // enough for any payment, so that the run goes on
	case slotKind:
		codeHash, _ := lastSeen.Get(codeHashKind.of(k.address))
		return lastSeen.Get(familyKey(codeHash, k.word))
	}
	return common.Hash{}, false
}
