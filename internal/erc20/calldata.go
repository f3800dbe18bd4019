package erc20

import (
	"math/big"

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

func encode(signature string, arguments ...[]byte) []byte {
	data := crypto.Keccak256([]byte(signature))[:4:4]
	for _, argument := range arguments {
		data = append(data, common.LeftPadBytes(argument, 32)...)
	}
	return data
}
