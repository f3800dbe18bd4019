package chain

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
)

// Latest stands for the newest block wherever a call takes a block number.
const Latest uint64 = math.MaxUint64

// ErrNotFound is the Err of a call for a block or transaction that no endpoint has.
var ErrNotFound = errors.New("not found")

// Call is one JSON-RPC call. The functions of this package build the usual
// ones; for any other, fill in Method, Params and Result.
type Call struct {
	Method string
	Params []any
	// Result is a pointer that receives the answer, as in json.Unmarshal. It may be nil.
	Result any
	// Err is this call's own failure, such as a [*RevertError]. The client sets it.
	Err error
	// InDoubt is set once an attempt has ended with no clear answer. That attempt
	// may have taken effect, whatever a later one was told.
	InDoubt bool

	overrides bool
}

// Message is a transaction to run without sending it. Zero fields are left to the node.
type Message struct {
	From common.Address
	// To is nil to run Data as creation code.
	To       *common.Address
	Data     []byte
	Value    *big.Int
	GasPrice *big.Int
	Gas      uint64
	// Overrides change accounts for this call only. See [Client.Features].
	Overrides map[common.Address]Override
}

// Override replaces parts of an account. Nil fields keep what is on the chain.
type Override struct {
	Code      []byte
	Balance   *big.Int
	StateDiff map[common.Hash]common.Hash
}

// Header is the part of a block header that Hookline uses.
type Header struct {
	Number     uint64
	Hash       common.Hash
	ParentHash common.Hash
	// Time is in Unix seconds.
	Time uint64
	// BaseFee is nil on a chain that has none.
	BaseFee *big.Int
}

// EthCall runs a message on the state of a block and stores what it returns.
func EthCall(m Message, block uint64, out *[]byte) *Call {
	return m.call("eth_call", block, (*hexutil.Bytes)(out))
}

// EstimateGas asks how much gas a message needs.
func EstimateGas(m Message, block uint64, out *uint64) *Call {
	return m.call("eth_estimateGas", block, (*hexutil.Uint64)(out))
}

// Code reads the runtime code at an address.
func Code(address common.Address, block uint64, out *[]byte) *Call {
	return newCall("eth_getCode", (*hexutil.Bytes)(out), address, blockTag(block))
}

// StorageAt reads one storage slot.
func StorageAt(address common.Address, slot common.Hash, block uint64, out *common.Hash) *Call {
	return newCall("eth_getStorageAt", out, address, slot, blockTag(block))
}

// Balance reads the ETH balance of an address, in wei.
func Balance(address common.Address, block uint64, out *big.Int) *Call {
	return newCall("eth_getBalance", (*hexutil.Big)(out), address, blockTag(block))
}

// Nonce reads how many transactions an account has sent.
func Nonce(address common.Address, block uint64, out *uint64) *Call {
	return newCall("eth_getTransactionCount", (*hexutil.Uint64)(out), address, blockTag(block))
}

// HeaderAt reads a block's header. A block that does not exist gives [ErrNotFound].
func HeaderAt(block uint64, out *Header) *Call {
	return newCall("eth_getBlockByNumber", &headerResult{block, out}, blockTag(block), false)
}

// GasPrice reads the node's suggested gas price, in wei.
func GasPrice(out *big.Int) *Call {
	return newCall("eth_gasPrice", (*hexutil.Big)(out))
}

// TransactionSender reads who signed a transaction. An unknown one gives [ErrNotFound].
func TransactionSender(hash common.Hash, out *common.Address) *Call {
	return newCall("eth_getTransactionByHash", &senderResult{out}, hash)
}

func newCall(method string, result any, params ...any) *Call {
	return &Call{Method: method, Params: params, Result: result}
}

func blockTag(block uint64) string {
	if block == Latest {
		return "latest"
	}
	return hexutil.EncodeUint64(block)
}

func (m Message) call(method string, block uint64, result any) *Call {
	transaction := struct {
		From     common.Address  `json:"from,omitzero"`
		To       *common.Address `json:"to,omitempty"`
		Data     hexutil.Bytes   `json:"data"`
		Value    *hexutil.Big    `json:"value,omitempty"`
		GasPrice *hexutil.Big    `json:"gasPrice,omitempty"`
		Gas      hexutil.Uint64  `json:"gas,omitempty"`
	}{m.From, m.To, m.Data, (*hexutil.Big)(m.Value), (*hexutil.Big)(m.GasPrice), hexutil.Uint64(m.Gas)}
	call := newCall(method, result, transaction, blockTag(block))
	if len(m.Overrides) == 0 {
		return call
	}

	type account struct {
		Code      hexutil.Bytes               `json:"code,omitzero"`
		Balance   *hexutil.Big                `json:"balance,omitempty"`
		StateDiff map[common.Hash]common.Hash `json:"stateDiff,omitempty"`
	}
	accounts := make(map[common.Address]account, len(m.Overrides))
	for address, o := range m.Overrides {
		accounts[address] = account{o.Code, (*hexutil.Big)(o.Balance), o.StateDiff}
	}
	call.Params = append(call.Params, accounts)
	call.overrides = true
	return call
}

type headerResult struct {
	asked uint64
	out   *Header
}

func (r *headerResult) UnmarshalJSON(data []byte) error {
	var h struct {
		Number, Timestamp *hexutil.Uint64
		Hash, ParentHash  *common.Hash
		BaseFeePerGas     *hexutil.Big
	}
	if err := json.Unmarshal(data, &h); err != nil {
		return err
	}
	if h.Number == nil || h.Timestamp == nil || h.Hash == nil || h.ParentHash == nil {
		return errors.New("the header lacks its number, timestamp, hash or parent hash")
	}
	if r.asked != Latest && r.asked != uint64(*h.Number) {
		return fmt.Errorf("asked for block %d and got block %d", r.asked, *h.Number)
	}
	*r.out = Header{uint64(*h.Number), *h.Hash, *h.ParentHash, uint64(*h.Timestamp), h.BaseFeePerGas.ToInt()}
	return nil
}

type senderResult struct{ out *common.Address }

func (r *senderResult) UnmarshalJSON(data []byte) error {
	var transaction struct{ From *common.Address }
	if err := json.Unmarshal(data, &transaction); err != nil {
		return err
	}
	if transaction.From == nil {
		return errors.New("the transaction lacks its sender")
	}
	*r.out = *transaction.From
	return nil
}
