package evm

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/params"
	"github.com/holiman/uint256"
)

func (db *stateDB) newEVM() *vm.EVM {
	b, base := db.state.Block, db.state.base
	evm := vm.NewEVM(vm.BlockContext{
		CanTransfer: func(_ vm.StateDB, from common.Address, wei *uint256.Int) bool {
			return wei.IsZero() || !db.GetBalance(from).Lt(wei)
		},
		Transfer: func(_ vm.StateDB, from, to common.Address, wei *uint256.Int, _ *params.Rules) {
			db.pay(from, new(uint256.Int).Neg(wei))
			db.pay(to, wei)
		},
		GetHash:     func(number uint64) common.Hash { return db.blockHash(blockHashKind, number) },
		BlockNumber: new(big.Int).SetUint64(b.Number), Time: b.Time, GasLimit: b.GasLimit, Coinbase: b.Coinbase,
		BaseFee: toUint256(b.BaseFee).ToBig(), BlobBaseFee: common.Big1, Difficulty: common.Big0, Random: &b.Random,
	}, db, base.config, vm.Config{Tracer: db.hooks(), EnablePreimageRecording: len(db.owners) > 0})
	evm.SetJumpDestCache(base.machine.jumpDests)
	return evm
}

// blockHash answers BLOCKHASH or ArbSys, which on Nitro count different chains' blocks.
func (db *stateDB) blockHash(of kind, number uint64) common.Hash {
	b := db.state.Block
	if b.Hash != nil {
		return b.Hash(number)
	}
	h, word := b.chain.header, toWord(number)
	newest, own := h.Number, true
	if h.nitro && of == blockHashKind {
		newest, own = h.parentChainHeight(), false
	}
	switch {
	case own && number == newest:
		return h.Hash
	case own && number+1 == newest:
		return h.ParentHash
	case number >= newest || newest-number > hashesKept:
		return crypto.Keccak256Hash(h.Hash[:], word[:])
	}
	return db.onChain(b.chain, key{kind: of, word: word})
}
