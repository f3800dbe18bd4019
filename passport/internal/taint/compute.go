package taint

import (
	"crypto/sha256"

	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/holiman/uint256"
)

// opSHA256 stands for a call of that precompile. The EVM has no such opcode.
const opSHA256 = vm.KECCAK256 + 1

// compute sets z to the result of an arithmetic opcode whose first argument is a.
func compute(op vm.OpCode, z, a, b, c *uint256.Int) {
	switch op {
	case vm.ADD:
		z.Add(a, b)
	case vm.MUL:
		z.Mul(a, b)
	case vm.SUB:
		z.Sub(a, b)
	case vm.DIV:
		z.Div(a, b)
	case vm.SDIV:
		z.SDiv(a, b)
	case vm.MOD:
		z.Mod(a, b)
	case vm.SMOD:
		z.SMod(a, b)
	case vm.ADDMOD:
		z.AddMod(a, b, c)
	case vm.MULMOD:
		z.MulMod(a, b, c)
	case vm.EXP:
		z.Exp(a, b)
	case vm.SIGNEXTEND:
		z.ExtendSign(b, a)
	case vm.LT:
		setBool(z, a.Lt(b))
	case vm.GT:
		setBool(z, a.Gt(b))
	case vm.SLT:
		setBool(z, a.Slt(b))
	case vm.SGT:
		setBool(z, a.Sgt(b))
	case vm.EQ:
		setBool(z, a.Eq(b))
	case vm.ISZERO:
		setBool(z, a.IsZero())
	case vm.AND:
		z.And(a, b)
	case vm.OR:
		z.Or(a, b)
	case vm.XOR:
		z.Xor(a, b)
	case vm.NOT:
		z.Not(a)
	case vm.BYTE:
		z.Set(b).Byte(a)
	case vm.SHL:
		z.Lsh(b, uint(clip(a)))
	case vm.SHR:
		z.Rsh(b, uint(clip(a)))
	case vm.SAR:
		z.SRsh(b, uint(clip(a)))
	case vm.CLZ:
		z.SetUint64(uint64(256 - a.BitLen()))
	}
}

func setBool(z *uint256.Int, value bool) {
	if z.Clear(); value {
		z.SetOne()
	}
}

// digest sets z to the hash of the data, or to the word that it is.
func digest(op vm.OpCode, z *uint256.Int, data []byte) {
	switch op {
	case vm.KECCAK256:
		hash := crypto.Keccak256Hash(data)
		data = hash[:]
	case opSHA256:
		hash := sha256.Sum256(data)
		data = hash[:]
	}
	z.SetBytes32(data)
}
