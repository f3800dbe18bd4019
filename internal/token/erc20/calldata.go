package erc20

import (
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
)

var (
	balanceOf        = method("balanceOf", "address")
	allowance        = method("allowance", "address address")
	approve          = method("approve", "address uint256")
	transfer         = method("transfer", "address uint256")
	permit2Allowance = method("allowance", "address address address")
	permit2Approve   = method("approve", "address address uint160 uint48")
)

// BalanceOf returns the calldata of balanceOf(owner).
func BalanceOf(owner common.Address) []byte { return pack(balanceOf, owner) }

// Allowance returns the calldata of allowance(owner, spender).
func Allowance(owner, spender common.Address) []byte { return pack(allowance, owner, spender) }

// Approve returns the calldata of approve(spender, amount). The amount must fit a uint256.
func Approve(spender common.Address, amount *big.Int) []byte { return pack(approve, spender, amount) }

// Transfer returns the calldata of transfer(to, amount). The amount must fit a uint256.
func Transfer(to common.Address, amount *big.Int) []byte { return pack(transfer, to, amount) }

// Permit2Allowance returns the calldata of Permit2's allowance(owner, token, spender).
func Permit2Allowance(owner, token, spender common.Address) []byte {
	return pack(permit2Allowance, owner, token, spender)
}

// Permit2Approve returns the calldata of Permit2's approve(token, spender, amount,
// expiration). The amount must fit a uint160.
func Permit2Approve(token, spender common.Address, amount *big.Int, expiration time.Time) []byte {
	return pack(permit2Approve, token, spender, amount, big.NewInt(expiration.Unix()))
}

func method(name, types string) abi.Method {
	var inputs abi.Arguments
	for kind := range strings.FieldsSeq(types) {
		inputs = append(inputs, abi.Argument{Type: must(abi.NewType(kind, "", nil))})
	}
	return abi.NewMethod(name, name, abi.Function, "", false, false, inputs, nil)
}

func pack(m abi.Method, values ...any) []byte {
	return slices.Concat(m.ID, must(m.Inputs.Pack(values...)))
}

// must is for errors that only a mistake in this program can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
