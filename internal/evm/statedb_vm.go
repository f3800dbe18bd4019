package evm

import (
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/state"
	"github.com/ethereum/go-ethereum/core/stateless"
	"github.com/ethereum/go-ethereum/core/tracing"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/types/bal"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/params"
	"github.com/holiman/uint256"
)

var _ vm.StateDB = (*stateDB)(nil)

func (db *stateDB) GetBalance(a common.Address) *uint256.Int {
	balance := db.get(balanceKind.of(a))
	return new(uint256.Int).SetBytes32(balance[:])
}

func (db *stateDB) AddBalance(a common.Address, wei *uint256.Int, _ tracing.BalanceChangeReason) uint256.Int {
	before := db.GetBalance(a)
	if !wei.IsZero() {
		db.set(balanceKind.of(a), new(uint256.Int).Add(before, wei).Bytes32())
	}
	return *before
}

func (db *stateDB) SubBalance(a common.Address, wei *uint256.Int, reason tracing.BalanceChangeReason) uint256.Int {
	return db.AddBalance(a, new(uint256.Int).Neg(wei), reason)
}

func (db *stateDB) GetNonce(a common.Address) uint64 {
	k := nonceKind.of(a)
	_, written := db.writes[k]
	if _, changed := db.state.changes[k]; !written && !changed && !db.existsOnChain(a) {
		return 0
	}
	return fromWord(db.get(k))
}

func (db *stateDB) SetNonce(a common.Address, nonce uint64, _ tracing.NonceChangeReason) {
	db.set(nonceKind.of(a), toWord(nonce))
}

func (db *stateDB) existsOnChain(a common.Address) bool {
	return db.onChain(db.state.base, codeHashKind.of(a)) != common.Hash{}
}

func (db *stateDB) Empty(a common.Address) bool {
	if hasCode(db.get(codeHashKind.of(a))) || !db.GetBalance(a).IsZero() {
		return false
	}
	// An account that exists with no code and no ETH has a nonce, which need not be fetched.
	if db.existsOnChain(a) && db.onChain(db.state.base, balanceKind.of(a)) == (common.Hash{}) {
		return false
	}
	return db.GetNonce(a) == 0
}

// Exist is true of every account: since EIP-161 an empty one behaves as one that is missing.
func (db *stateDB) Exist(common.Address) bool { return true }

func (db *stateDB) GetCodeHash(a common.Address) common.Hash {
	if hash := db.get(codeHashKind.of(a)); hasCode(hash) {
		return hash
	}
	return types.EmptyCodeHash
}

func (db *stateDB) GetCode(a common.Address) []byte {
	code := db.codeAt(a)
	if err := unsupported(a, code); err != nil {
		db.fail(err)
	}
	return code
}

func (db *stateDB) GetCodeSize(a common.Address) int { return len(db.codeAt(a)) }

func (db *stateDB) SetCode(a common.Address, code []byte, _ tracing.CodeChangeReason) []byte {
	before, hash := db.codeAt(a), crypto.Keccak256Hash(code)
	db.code[hash] = code
	db.set(codeHashKind.of(a), hash)
	return before
}

func (db *stateDB) GetState(a common.Address, slot common.Hash) common.Hash {
	return db.get(key{slotKind, a, slot})
}

func (db *stateDB) GetStateAndCommittedState(a common.Address, slot common.Hash) (now, before common.Hash) {
	return db.GetState(a, slot), db.committed(key{slotKind, a, slot})
}

func (db *stateDB) SetState(a common.Address, slot, value common.Hash) common.Hash {
	before := db.GetState(a, slot)
	if before != value {
		db.set(key{slotKind, a, slot}, value)
		if db.tracer != nil && db.tracer.OnStorageChange != nil {
			db.tracer.OnStorageChange(a, slot, before, value)
		}
	}
	return before
}

func (db *stateDB) GetTransientState(a common.Address, slot common.Hash) common.Hash {
	return db.writes[key{transientKind, a, slot}]
}

func (db *stateDB) SetTransientState(a common.Address, slot, value common.Hash) {
	db.set(key{transientKind, a, slot}, value)
}

func (db *stateDB) CreateContract(a common.Address) {
	db.set(deployedKind.of(a), yes)
	db.set(newContractKind.of(a), yes)
}

func (db *stateDB) IsNewContract(a common.Address) bool     { return db.is(newContractKind.of(a)) }
func (db *stateDB) SelfDestruct(a common.Address)           { db.set(destroyedKind.of(a), yes) }
func (db *stateDB) HasSelfDestructed(a common.Address) bool { return db.is(destroyedKind.of(a)) }

func (db *stateDB) GetRefund() uint64    { return fromWord(db.writes[key{kind: refundKind}]) }
func (db *stateDB) AddRefund(gas uint64) { db.set(key{kind: refundKind}, toWord(db.GetRefund()+gas)) }
func (db *stateDB) SubRefund(gas uint64) { db.set(key{kind: refundKind}, toWord(db.GetRefund()-gas)) }

func (db *stateDB) AddressInAccessList(a common.Address) bool {
	return db.is(warmAccountKind.of(a)) || slices.Contains(db.precompiles, a)
}

func (db *stateDB) AddAddressToAccessList(a common.Address) { db.set(warmAccountKind.of(a), yes) }

func (db *stateDB) SlotInAccessList(a common.Address, slot common.Hash) (addressWarm, slotWarm bool) {
	return db.AddressInAccessList(a), db.is(key{warmSlotKind, a, slot})
}

func (db *stateDB) AddSlotToAccessList(a common.Address, slot common.Hash) {
	db.AddAddressToAccessList(a)
	db.set(key{warmSlotKind, a, slot}, yes)
}

func (db *stateDB) Prepare(_ params.Rules, sender, coinbase common.Address, to *common.Address, precompiles []common.Address, list types.AccessList) {
	db.AddAddressToAccessList(sender)
	db.AddAddressToAccessList(coinbase)
	if to != nil {
		db.AddAddressToAccessList(*to)
	}
	db.precompiles = precompiles
	for _, entry := range list {
		db.AddAddressToAccessList(entry.Address)
		for _, slot := range entry.StorageKeys {
			db.AddSlotToAccessList(entry.Address, slot)
		}
	}
}

func (db *stateDB) AddLog(log *types.Log) {
	db.logs = append(db.logs, log)
	db.set(logCount, toWord(uint64(len(db.logs))))
	if db.tracer != nil && db.tracer.OnLog != nil {
		db.tracer.OnLog(log)
	}
}

// The rest serve tries, proofs and whole blocks.

func (*stateDB) CreateAccount(common.Address)                           {}
func (*stateDB) Touch(common.Address)                                   {}
func (*stateDB) SetTxContext(common.Hash, int, uint32)                  {}
func (*stateDB) Witness() *stateless.Witness                            { return nil }
func (*stateDB) AccessEvents() *state.AccessEvents                      { return nil }
func (*stateDB) Finalise(params.Rules) *bal.ConstructionBlockAccessList { return nil }
