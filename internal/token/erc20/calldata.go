package erc20

import (
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
)

// BalanceOf returns the calldata of balanceOf(owner).
func BalanceOf(owner common.Address) []byte { return encode("balanceOf(address)", owner[:]) }

// Allowance returns the calldata of allowance(owner, spender).
func Allowance(owner, spender common.Address) []byte {
	return encode("allowance(address,address)", owner[:], spender[:])
}

// Approve returns the calldata of approve(spender, amount). The amount must fit a uint256.
func Approve(spender common.Address, amount *big.Int) []byte {
	return encode("approve(address,uint256)", spender[:], amount.Bytes())
}

// Transfer returns the calldata of transfer(to, amount). The amount must fit a uint256.
func Transfer(to common.Address, amount *big.Int) []byte {
	return encode("transfer(address,uint256)", to[:], amount.Bytes())
}

// Permit2Allowance returns the calldata of Permit2's allowance(owner, token, spender).
func Permit2Allowance(owner, token, spender common.Address) []byte {
	return encode("allowance(address,address,address)", owner[:], token[:], spender[:])
}

// Permit2Approve returns the calldata of Permit2's approve(token, spender, amount,
// expiration). The amount must fit a uint160.
func Permit2Approve(token, spender common.Address, amount *big.Int, expiration time.Time) []byte {
	return encode("approve(address,address,uint160,uint48)", token[:], spender[:], amount.Bytes(), big.NewInt(expiration.Unix()).Bytes())
}

// encode writes a call whose arguments are all single unsigned words.
func encode(signature string, arguments ...[]byte) []byte {
	data := crypto.Keccak256([]byte(signature))[:4:4]
	for _, argument := range arguments {
		data = append(data, common.LeftPadBytes(argument, 32)...)
	}
	return data
}
