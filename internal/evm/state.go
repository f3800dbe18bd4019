package evm

import (
	"context"
	"fmt"
	"maps"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/chain"
)

// State is the chain's state at one block, with local changes on top. It is for
// one goroutine, but many may fork a State that none changes.
//
// An error from a method means that there is no result: the context ended, a
// fetch failed, or it is [ErrLimit] or an [*UnsupportedError].
type State struct {
	// Block is the context in which transactions run.
	Block Block

	base    *snapshot
	changes map[key]common.Hash
	code    map[common.Hash][]byte
	unused  []common.Address
	// guessed collects the misses while [Gather] runs, in place of fetching them.
	guessed *[]miss
}

func newState(base *snapshot, block Block) *State {
	return &State{Block: block, base: base, changes: map[key]common.Hash{}, code: map[common.Hash][]byte{}}
}

// Fork returns a copy that changes apart. What either fetches, both have.
func (s *State) Fork() *State {
	return &State{Block: s.Block, base: s.base, changes: maps.Clone(s.changes), code: maps.Clone(s.code), unused: s.unused, guessed: s.guessed}
}

// Header is that of the block which the state was made from.
func (s *State) Header() chain.Header { return s.base.header.Header }

// Nitro reports whether the node is Arbitrum's, whose behaviour runs then follow.
func (s *State) Nitro() bool { return s.base.header.nitro }

// SetBalance sets an account's ETH, in wei.
func (s *State) SetBalance(address common.Address, wei *big.Int) {
	s.changes[balanceKind.of(address)] = common.BigToHash(wei)
}

// SetCode replaces an account's code, and keeps its storage.
func (s *State) SetCode(address common.Address, code []byte) {
	hash := crypto.Keccak256Hash(code)
	s.changes[codeHashKind.of(address)], s.code[hash] = hash, code
}

// SetStorage sets one slot.
func (s *State) SetStorage(address common.Address, slot, value common.Hash) {
	s.changes[key{slotKind, address, slot}] = value
}

// Balance returns an account's ETH, in wei.
func (s *State) Balance(ctx context.Context, address common.Address) (wei *big.Int, err error) {
	if err := s.read(ctx, func(db *stateDB) { wei = db.GetBalance(address).ToBig() }); err != nil {
		return nil, err
	}
	return wei, nil
}

// Code returns an account's code, which the caller must not change.
func (s *State) Code(ctx context.Context, address common.Address) (code []byte, err error) {
	if err := s.read(ctx, func(db *stateDB) { code = db.codeAt(address) }); err != nil {
		return nil, err
	}
	return code, nil
}

// IsContract is false for an account that a key controls, also if it has delegated (EIP-7702).
func (s *State) IsContract(ctx context.Context, address common.Address) (bool, error) {
	code, err := s.Code(ctx, address)
	_, delegated := types.ParseDelegation(code)
	return len(code) > 0 && !delegated, err
}

// Storage returns one slot.
func (s *State) Storage(ctx context.Context, address common.Address, slot common.Hash) (value common.Hash, err error) {
	if err := s.read(ctx, func(db *stateDB) { value = db.GetState(address, slot) }); err != nil {
		return common.Hash{}, err
	}
	return value, nil
}

// Load fetches many accounts, and the given slots of each, together.
func (s *State) Load(ctx context.Context, accounts map[common.Address][]common.Hash) error {
	return s.read(ctx, func(db *stateDB) {
		for address, slots := range accounts {
			db.codeAt(address)
			for _, slot := range slots {
				db.GetState(address, slot)
			}
		}
	})
}

func (s *State) read(ctx context.Context, get func(*stateDB)) error {
	return s.untilFetched(ctx, func() []miss {
		db := newStateDB(s)
		get(db)
		return db.misses
	})
}

// untilFetched repeats an attempt, and fetches what it had to guess, until it guesses nothing.
func (s *State) untilFetched(ctx context.Context, attempt func() []miss) error {
	for range maxRounds {
		if err := ctx.Err(); err != nil {
			return err
		}
		misses := attempt()
		if len(misses) == 0 {
			return nil
		}
		if s.guessed != nil {
			*s.guessed = append(*s.guessed, misses...)
			return nil
		}
		if err := s.base.machine.fetch(ctx, misses); err != nil {
			return err
		}
	}
	return fmt.Errorf("%w: it still needs more state after %d fetches", ErrLimit, maxRounds)
}

// Apply runs a transaction and keeps its effects.
func (s *State) Apply(ctx context.Context, tx Tx) (Result, error) {
	db, result, err := s.run(ctx, tx)
	if err == nil {
		db.commit()
	}
	return result, err
}

// Call runs a transaction and drops its effects.
func (s *State) Call(ctx context.Context, tx Tx) (Result, error) {
	_, result, err := s.run(ctx, tx)
	return result, err
}

// Prefetch fetches what the transactions will read when they are applied in
// this order, in fewer rounds than they would take one by one. It changes nothing.
func (s *State) Prefetch(ctx context.Context, txs ...Tx) error {
	rehearse := func(funded bool) (misses []miss, reverted bool) {
		fork := s.Fork()
		for _, tx := range txs {
			db := newStateDB(fork)
			if funded {
				db.funded, db.owners = true, []common.Address{tx.From}
			}
			if db.execute(ctx, tx).Revert != nil && len(db.misses) > 0 {
				reverted = true
			}
			if !db.evm.Cancelled() {
				db.commit()
			}
			misses = append(misses, db.misses...)
		}
		return misses, reverted
	}
	return s.untilFetched(ctx, func() []miss {
		misses, reverted := rehearse(false)
		if reverted && len(s.unused) == 0 {
			// A new sender's balance and allowances, guessed as zero, would each end the run and cost a round.
			more, _ := rehearse(true)
			misses = append(misses, more...)
		}
		return misses
	})
}

func (s *State) run(ctx context.Context, tx Tx) (db *stateDB, result Result, err error) {
	blind := maxBlindGuesses
	err = s.untilFetched(ctx, func() []miss {
		if db != nil && db.guessedRight() { // a long walk over empty slots, as over a pool's ticks
			blind = min(2*blind, maxMisses)
		}
		db = newStateDB(s)
		if db.blind = blind; tx.NewTracer != nil {
			db.tracer = tx.NewTracer()
		} else if s.guessed != nil {
			db.tracer = tx.Tracer
		}
		result = db.execute(ctx, tx)
		return db.misses
	})
	if err == nil && db.err == nil && tx.Tracer != nil && s.guessed == nil {
		// A tracer must see one run, so this one waits for any state that the tracer itself asks for.
		db = newStateDB(s)
		db.tracer, db.fetch = tx.Tracer, func(need miss) error { return s.base.machine.fetch(ctx, []miss{need}) }
		result = db.execute(ctx, tx)
	}
	if err == nil {
		err = db.err
	}
	if err != nil {
		return nil, Result{}, err
	}
	return db, result, nil
}
