package uniswap

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/uniswap/internal/swapmath"
)

// Protocol is a version of Uniswap.
type Protocol uint8

// The protocols that Hookline trades on.
const (
	V3 Protocol = 3
	V4 Protocol = 4
)

// String returns "v3" or "v4".
func (p Protocol) String() string { return "v" + strconv.Itoa(int(p)) }

// DynamicFee in a pool key is not a rate: it says that the hook sets the fee.
const DynamicFee = 0x800000

// maxTickSpacing is the widest spacing that the PoolManager accepts.
const maxTickSpacing = 1<<15 - 1

// FeeLabel writes a fee, given in millionths, as "0.05%", or as "dynamic".
func FeeLabel(fee uint32) string {
	if fee == DynamicFee {
		return "dynamic"
	}
	return strconv.FormatFloat(float64(fee)/1e4, 'f', -1, 64) + "%"
}

// PoolKey is what tells one pool from another. Currency0 is the lower address.
type PoolKey struct {
	Currency0, Currency1 common.Address
	// Fee is the LP fee in millionths, or DynamicFee.
	Fee         uint32
	TickSpacing int32
	// Hooks is the zero address for a pool without a hook, and for every v3 pool.
	Hooks common.Address
}

// ID returns the id of the v4 pool with this key.
func (k PoolKey) ID() common.Hash {
	words := k.abiWords()
	return crypto.Keccak256Hash(words[:])
}

// Validate says why no pool can have this key, or returns nil.
func (k PoolKey) Validate() error {
	switch {
	case k.Currency0.Cmp(k.Currency1) >= 0:
		return errors.New("currency0 must be a lower address than currency1")
	case k.Fee > swapmath.FeeUnit && k.Fee != DynamicFee:
		return fmt.Errorf("fee %d is above %d and is not the dynamic-fee flag", k.Fee, swapmath.FeeUnit)
	case k.TickSpacing < 1 || k.TickSpacing > maxTickSpacing:
		return fmt.Errorf("tick spacing %d is outside 1 to %d", k.TickSpacing, maxTickSpacing)
	}
	return nil
}

// abiWords returns the key as Solidity's abi.encode writes it.
func (k PoolKey) abiWords() (w [5 * wordSize]byte) {
	copy(w[12:32], k.Currency0[:])
	copy(w[44:64], k.Currency1[:])
	binary.BigEndian.PutUint32(w[92:96], k.Fee)
	if k.TickSpacing < 0 {
		copy(w[96:128], bytes.Repeat([]byte{0xff}, wordSize))
	}
	binary.BigEndian.PutUint32(w[124:128], uint32(k.TickSpacing))
	copy(w[140:160], k.Hooks[:])
	return w
}

// Pool is a v3 or a v4 pool. It is comparable, so it can key a map.
type Pool struct {
	Protocol Protocol
	Key      PoolKey
	// Address is the contract of a v3 pool. A v4 pool has none.
	Address common.Address
}

// ID returns the id of a v4 pool, or the left-padded address of a v3 pool.
func (p Pool) ID() common.Hash {
	if p.Protocol == V3 {
		return common.BytesToHash(p.Address[:])
	}
	return p.Key.ID()
}

// String returns, in lower-case hex, the id of a v4 pool or the address of a v3 pool.
func (p Pool) String() string {
	if p.Protocol == V3 {
		return hexutil.Encode(p.Address[:])
	}
	return p.Key.ID().Hex()
}

// Hooked reports whether the pool has a hook.
func (p Pool) Hooked() bool { return p.Key.Hooks != common.Address{} }
