package evm

import (
	"maps"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm"
)

// Guesses may send a run round a loop that true values end, as a pool that seems
// to have no liquidity walks its whole range. So a run stops at so many, and
// sooner if they are blind: of values that were never seen.
const maxMisses, maxBlindGuesses = 512, 32

// stateDB is the state as one transaction sees it. It is not go-ethereum's own,
// which loads whole accounts and stops at the first that is missing: a nonce
// takes a call to itself, and going on with a guess finds the next miss.
type stateDB struct {
	state *State
	evm   *vm.EVM

	writes  map[key]common.Hash
	code    map[common.Hash][]byte
	logs    []*types.Log
	journal []undo
	// precompiles are warm from the start. Writing each down would cost more than a short call does.
	precompiles []common.Address
	// entries are the hashes under which mappings keep something for one of the owners. Those
	// are unused addresses, or if funded is set, a sender who is guessed to have plenty.
	owners  []common.Address
	entries []common.Hash
	funded  bool

	// misses are the values that were guessed. With any, the run's result means nothing.
	misses  []miss
	guesses map[miss]common.Hash
	// blind is how many more of them may be of values that were never seen.
	blind int
	// fetch, if set, gets a missing value on the spot.
	fetch  func(miss) error
	tracer *tracing.Hooks
	// err is why the run has no result.
	err error

	clock            *time.Timer
	waits, codeBytes int
	counted          map[common.Hash]bool
}

// undo takes back one write.
type undo struct {
	key     key
	value   common.Hash
	written bool
}

// plenty is a large balance or allowance, and also a Permit2 allowance that has not expired.
var plenty = common.HexToHash("0xffffffffffff0000ffffffffffffffffffffffffffffffffffff")

var yes = common.Hash{31: 1}

// logCount is written with each log, so that a revert takes logs back like any other write.
var logCount = key{kind: refundKind, word: yes}

func newStateDB(s *State) *stateDB {
	return &stateDB{
		state: s, owners: s.unused, writes: map[key]common.Hash{}, code: map[common.Hash][]byte{},
		guesses: map[miss]common.Hash{}, counted: map[common.Hash]bool{}, blind: maxBlindGuesses,
	}
}

func (db *stateDB) get(k key) common.Hash {
	if v, ok := db.writes[k]; ok {
		return v
	}
	return db.committed(k)
}

// committed returns a value as it was before the transaction.
func (db *stateDB) committed(k key) common.Hash {
	if v, ok := db.state.changes[k]; ok {
		return v
	}
	if deployed := deployedKind.of(k.address); k.kind == slotKind && (db.is(deployed) || db.state.changes[deployed] == yes) {
		return common.Hash{}
	}
	return db.onChain(db.state.base, k)
}

func (db *stateDB) onChain(from *snapshot, k key) common.Hash {
	// A guess stands for the whole run, or gas refunds would not add up.
	if v, ok := db.guesses[miss{from, k}]; ok {
		return v
	}
	if v, ok := from.value(k); ok {
		if k.kind <= codeHashKind {
			db.countCode(from, k.address)
		}
		return v
	}
	owned := db.owned(k)
	if owned && !db.funded {
		return common.Hash{}
	}
	db.need(miss{from, k.fetchedAs()})
	if v, ok := from.value(k); ok {
		return v
	}
	v, seen := from.guess(k)
	if owned && k.kind == slotKind && v == (common.Hash{}) {
		v = plenty
	}
	if !seen {
		if db.blind--; db.blind <= 0 && db.evm != nil {
			db.evm.Cancel()
		}
	}
	db.guesses[miss{from, k}] = v
	return v
}

// guessedRight reports whether a run was stopped for its blind guesses, and nearly all proved true.
func (db *stateDB) guessedRight() bool {
	wrong := 0
	for m, guess := range db.guesses {
		if v, _ := m.from.value(m.key); v != guess {
			wrong++
		}
	}
	return db.blind <= 0 && wrong <= len(db.guesses)/maxBlindGuesses
}

func (db *stateDB) need(m miss) {
	switch {
	case db.fetch == nil:
		if db.misses = append(db.misses, m); len(db.misses) >= maxMisses && db.evm != nil {
			db.evm.Cancel()
		}
	case db.err == nil:
		db.await(m)
	}
}

func (db *stateDB) fail(err error) {
	if db.err == nil {
		db.err = err
	}
	db.evm.Cancel()
}

func (db *stateDB) codeAt(address common.Address) []byte {
	hash, base := db.get(codeHashKind.of(address)), db.state.base
	if !hasCode(hash) {
		return nil
	}
	if code, ok := db.code[hash]; ok {
		return code
	}
	if code, ok := db.state.code[hash]; ok {
		return code
	}
	if code, ok := base.codeOf(hash); ok {
		return code
	}
	if _, guessed := db.guesses[miss{base, codeHashKind.of(address)}]; !guessed {
		db.need(miss{base, key{codeKind, address, hash}})
	}
	if code, ok := base.codeOf(hash); ok {
		return code
	}
	code, _ := base.machine.code.Get(hash)
	return code
}

func (db *stateDB) is(k key) bool { return db.writes[k] == yes }

func (db *stateDB) set(k key, v common.Hash) {
	old, written := db.writes[k]
	if !written || old != v {
		db.journal = append(db.journal, undo{k, old, written})
		db.writes[k] = v
	}
	if len(db.journal) > maxWrites && db.err == nil {
		db.exceed("it makes over %d writes", maxWrites)
	}
}

func (db *stateDB) Snapshot() int { return len(db.journal) }

func (db *stateDB) RevertToSnapshot(length int) {
	for i := len(db.journal) - 1; i >= length; i-- {
		if u := db.journal[i]; u.written {
			db.writes[u.key] = u.value
		} else {
			delete(db.writes, u.key)
		}
	}
	db.journal, db.logs = db.journal[:length], db.logs[:fromWord(db.writes[logCount])]
}

// commit ends the transaction, and moves what outlasts it into the State.
func (db *stateDB) commit() {
	for k, v := range db.writes {
		if k.kind >= transientKind {
			continue
		}
		if k.kind != deployedKind && db.HasSelfDestructed(k.address) {
			v = common.Hash{}
		}
		db.state.changes[k] = v
	}
	maps.Copy(db.state.code, db.code)
}
