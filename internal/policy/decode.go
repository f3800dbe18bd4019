package policy

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/uniswap"
)

// This file reads Universal Router 2.1.1 calldata into what it would do. It
// shares no table with the encoder, so that one mistake cannot hide in both.

// effects is all that a call to the router can do with money.
type effects struct {
	deadline *big.Int
	draws    []draw
	pulled   bool // a draw goes to the router, not to a pool
	swaps    []poolSwap
	payouts  []payout // nothing else follows the first
}

// draw takes up to an amount from the sender.
type draw struct {
	token  common.Address
	amount *big.Int
}

type poolSwap struct {
	protocol uniswap.Protocol
	key      uniswap.PoolKey // in v3, only the currencies and the fee
	sells    common.Address
	exactOut bool
}

// payout sends a token out of the router: all of it if there is at least
// amount, or with portion that many basis points of it.
type payout struct {
	token, to common.Address
	amount    *big.Int
	portion   bool
}

var (
	executeID = crypto.Keccak256([]byte("execute(bytes,bytes[],uint256)"))[:4]

	executeArgs = arguments("bytes", "bytes[]", "uint256")
	v3SwapArgs  = arguments("address", "uint256", "uint256", "bytes", "bool", "uint256[]")
	pullArgs    = arguments("address", "address", "uint160")
	payArgs     = arguments("address", "address", "uint256")
	pairArgs    = arguments("address", "uint256")
	v4BatchArgs = arguments("bytes", "bytes[]")
	v4SwapArgs  = arguments("address", "address", "uint24", "int24", "address", "bool", "uint128", "uint128", "uint256", "bytes")
	settleArgs  = arguments("address", "uint256", "bool")
)

// step is a known command or action. Its function gets the decoded arguments.
type step struct {
	name  string
	args  abi.Arguments
	tuple bool // the arguments are the fields of one struct
	apply func(*effects, []any) error
}

// A command with the allow-revert bit set has another code, and so is unknown.
var commands = map[byte]step{
	0x00: {name: "V3_SWAP_EXACT_IN", args: v3SwapArgs, apply: func(e *effects, v []any) error { return e.v3Swap(v, false) }},
	0x01: {name: "V3_SWAP_EXACT_OUT", args: v3SwapArgs, apply: func(e *effects, v []any) error { return e.v3Swap(v, true) }},
	0x02: {name: "PERMIT2_TRANSFER_FROM", args: pullArgs, apply: (*effects).pull},
	0x04: {name: "SWEEP", args: payArgs, apply: func(e *effects, v []any) error { return e.pay(v, false) }},
	0x06: {name: "PAY_PORTION", args: payArgs, apply: func(e *effects, v []any) error { return e.pay(v, true) }},
	0x0b: {name: "WRAP_ETH", args: pairArgs, apply: func(_ *effects, v []any) error { return staysInRouter(v[0]) }},
	0x0c: {name: "UNWRAP_WETH", args: pairArgs, apply: func(_ *effects, v []any) error { return staysInRouter(v[0]) }},
	0x10: {name: "V4_SWAP", args: v4BatchArgs, apply: func(e *effects, v []any) error {
		return e.run("action", actions, v[0].([]byte), v[1].([][]byte))
	}},
}

var actions = map[byte]step{
	0x06: {name: "SWAP_EXACT_IN_SINGLE", args: v4SwapArgs, tuple: true, apply: func(e *effects, v []any) error { return e.v4Swap(v, false) }},
	0x08: {name: "SWAP_EXACT_OUT_SINGLE", args: v4SwapArgs, tuple: true, apply: func(e *effects, v []any) error { return e.v4Swap(v, true) }},
	0x0b: {name: "SETTLE", args: settleArgs, apply: func(e *effects, v []any) error { return e.settle(v, v[2].(bool)) }},
	0x0c: {name: "SETTLE_ALL", args: pairArgs, apply: func(e *effects, v []any) error { return e.settle(v, true) }},
	0x0e: {name: "TAKE", args: payArgs, apply: func(_ *effects, v []any) error { return staysInRouter(v[1]) }},
}

func decode(data []byte) (*effects, error) {
	body, ok := bytes.CutPrefix(data, executeID)
	if !ok {
		return nil, errors.New("it is not a call of execute with a deadline")
	}
	v, err := unpack(executeArgs, body)
	if err != nil {
		return nil, err
	}
	e := &effects{deadline: v[2].(*big.Int)}
	return e, e.run("command", commands, v[0].([]byte), v[1].([][]byte))
}

func (e *effects) run(kind string, known map[byte]step, codes []byte, inputs [][]byte) error {
	if len(codes) != len(inputs) {
		return fmt.Errorf("%d %ss have %d inputs", len(codes), kind, len(inputs))
	}
	for i, code := range codes {
		s, ok := known[code]
		if !ok {
			return fmt.Errorf("%s %#02x is not one that a swap needs", kind, code)
		}
		paid := len(e.payouts)
		if err := s.run(e, inputs[i]); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		if paid > 0 && len(e.payouts) == paid {
			return fmt.Errorf("%s comes after a payout", s.name)
		}
	}
	return nil
}

var errEncoding = errors.New("its arguments are not in the standard encoding")

func (s step) run(e *effects, input []byte) error {
	if s.tuple {
		var ok bool
		if input, ok = bytes.CutPrefix(input, common.Hash{31: 32}.Bytes()); !ok {
			return errEncoding
		}
	}
	v, err := unpack(s.args, input)
	if err != nil {
		return err
	}
	return s.apply(e, v)
}

// unpack accepts only bytes that it would write itself. The router decodes in
// assembly and more loosely, so odd offsets or padding could mean one thing
// here and another there.
func unpack(args abi.Arguments, data []byte) ([]any, error) {
	v, err := args.Unpack(data)
	if err != nil {
		return nil, errEncoding
	}
	for i, arg := range args {
		if n, ok := v[i].(*big.Int); ok && n.BitLen() > arg.Type.Size {
			return nil, errEncoding
		}
	}
	if again, err := args.Pack(v...); err != nil || !bytes.Equal(again, data) {
		return nil, errEncoding
	}
	return v, nil
}

func (e *effects) pull(v []any) error {
	e.pulled = true
	e.draws = append(e.draws, draw{v[0].(common.Address), v[2].(*big.Int)})
	return staysInRouter(v[1])
}

func (e *effects) settle(v []any, fromSender bool) error {
	if fromSender {
		e.draws = append(e.draws, draw{v[0].(common.Address), v[1].(*big.Int)})
	}
	return nil
}

func (e *effects) pay(v []any, portion bool) error {
	e.payouts = append(e.payouts, payout{v[0].(common.Address), v[1].(common.Address), v[2].(*big.Int), portion})
	return nil
}

// v3Swap reads a path of tokens with a fee between each two. For an exact
// output the path runs backwards, and the limit is what the swap may draw.
func (e *effects) v3Swap(v []any, exactOut bool) error {
	const token, hop = common.AddressLength, common.AddressLength + 3
	path, fromSender := v[3].([]byte), v[4].(bool)
	if len(path) < token+hop || len(path)%hop != token {
		return errors.New("its path is malformed")
	}
	if len(v[5].([]*big.Int)) > 0 {
		return errors.New("it sets prices per hop")
	}
	drawn := draw{common.Address(path), v[1].(*big.Int)}
	if exactOut {
		drawn = draw{common.Address(path[len(path)-token:]), v[2].(*big.Int)}
	}
	if fromSender {
		e.draws = append(e.draws, drawn)
	}
	for ; len(path) > token; path = path[hop:] {
		sells, buys := common.Address(path), common.Address(path[hop:])
		if exactOut {
			sells, buys = buys, sells
		}
		key := uniswap.PoolKey{Currency0: sells, Currency1: buys, Fee: uint32(new(big.Int).SetBytes(path[token:hop]).Uint64())}
		if sells.Cmp(buys) > 0 {
			key.Currency0, key.Currency1 = buys, sells
		}
		e.swaps = append(e.swaps, poolSwap{uniswap.V3, key, sells, exactOut})
	}
	return staysInRouter(v[0])
}

func (e *effects) v4Swap(v []any, exactOut bool) error {
	key := uniswap.PoolKey{
		Currency0: v[0].(common.Address), Currency1: v[1].(common.Address),
		Fee: uint32(v[2].(*big.Int).Uint64()), TickSpacing: int32(v[3].(*big.Int).Int64()), Hooks: v[4].(common.Address),
	}
	sells := key.Currency1
	if v[5].(bool) {
		sells = key.Currency0
	}
	e.swaps = append(e.swaps, poolSwap{uniswap.V4, key, sells, exactOut})
	if v[8].(*big.Int).Sign() != 0 || len(v[9].([]byte)) > 0 {
		return errors.New("it sets a price per hop or passes data to the hook")
	}
	return nil
}

func staysInRouter(recipient any) error {
	if recipient != routerSelf {
		return fmt.Errorf("it pays %s, past the check of the minimum", recipient)
	}
	return nil
}

func arguments(types ...string) abi.Arguments {
	args := make(abi.Arguments, len(types))
	for i, name := range types {
		var err error
		if args[i].Type, err = abi.NewType(name, "", nil); err != nil {
			panic(err)
		}
	}
	return args
}
