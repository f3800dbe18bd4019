package fakechain

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/chain"
)

// node is what a Server puts its faults in front of. Results are appended to out, as JSON.
type node interface {
	tip(ctx context.Context) (uint64, *rpcError)
	answer(ctx context.Context, out []byte, r *request) ([]byte, *rpcError)
	// logs may stop once it has found more than most, unless that is zero.
	logs(ctx context.Context, out []byte, q logQuery, most int) (_ []byte, count int, _ *rpcError)
}

type override struct {
	Code      hexutil.Bytes
	Balance   *hexutil.Big
	StateDiff map[common.Hash]common.Hash
}

func (c *Chain) tip(context.Context) (uint64, *rpcError) { return c.Head(), nil }

func (c *Chain) answer(_ context.Context, out []byte, r *request) ([]byte, *rpcError) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	result, failure := c.result(r)
	if failure != nil {
		return out, failure
	}
	return appendJSON(out, result), nil
}

func (c *Chain) result(r *request) (any, *rpcError) {
	s := state{c, r.block(c.head)}
	if s.block > c.head && r.Method != "eth_getBlockByNumber" {
		return nil, errNoHeader
	}
	var address common.Address
	var hash common.Hash
	switch r.Method {
	case "eth_chainId":
		return hexutil.Uint64(c.profile.ChainID), nil
	case "net_version":
		return fmt.Sprint(c.profile.ChainID), nil
	case "eth_blockNumber":
		return hexutil.Uint64(c.head), nil
	case "eth_gasPrice":
		return (*hexutil.Big)(baseFee()), nil
	case "eth_getBalance", "eth_getTransactionCount":
		return hexutil.Uint64(0), nil
	case "eth_getBlockByNumber":
		return c.blockJSON(s.block), nil
	case "eth_getTransactionByHash":
		failure := r.bind(&hash)
		return c.transactionJSON(hash), failure
	case "eth_getCode":
		failure := r.bind(&address)
		return hexutil.Bytes(s.code(address)), failure
	case "eth_getStorageAt":
		var slot string
		failure := r.bind(&address, &slot)
		return s.storage(address, common.HexToHash(slot)), failure
	case "eth_call":
		return s.ethCall(r)
	}
	return nil, errNoMethod(r.Method)
}

func (s state) ethCall(r *request) (any, *rpcError) {
	var message struct {
		To          *common.Address
		Data, Input hexutil.Bytes
	}
	var overrides map[common.Address]override
	if failure := r.bind(&message, new(any), &overrides); failure != nil {
		return nil, failure
	}
	var out []byte
	var ok bool
	switch data := append(message.Data, message.Input...); {
	case message.To == nil:
		out, ok = s.runCreation(data)
	case overrides[*message.To].Code != nil:
		out, ok = s.runOverride(overrides, *message.To, data)
	default:
		out, ok = s.call(*message.To, data)
	}
	if !ok {
		return nil, &rpcError{Code: 3, Message: "execution reverted", Data: "0x"}
	}
	return hexutil.Bytes(out), nil
}

// fullBloom is in every header: a filter with all bits set is never wrong.
var fullBloom = hexutil.Encode(slices.Repeat([]byte{0xff}, 256))

// blockJSON has every field that other clients insist on, and lists no transactions.
func (c *Chain) blockJSON(block uint64) any {
	if block > c.head {
		return nil
	}
	h := c.header(block)
	return json.RawMessage(fmt.Appendf(nil, `{"number":"%#x","hash":"%#x","parentHash":"%#x","timestamp":"%#x","baseFeePerGas":"%#x",`+
		`"sha3Uncles":"%#[6]x","stateRoot":"%#[6]x","transactionsRoot":"%#[6]x","receiptsRoot":"%#[6]x","mixHash":"%#[6]x","miner":"%#[7]x",`+
		`"logsBloom":"%[8]s","difficulty":"0x1","gasLimit":"0x4000000000000","gasUsed":"0x0","extraData":"0x","nonce":"0x0000000000000000",`+
		`"size":"0x400","transactions":[],"uncles":[]}`,
		h.Number, h.Hash[:], h.ParentHash[:], h.Time, h.BaseFee, make([]byte, 32), make([]byte, 20), fullBloom))
}

func (c *Chain) transactionJSON(hash common.Hash) any {
	e, ok := c.transaction(hash)
	if !ok {
		return nil
	}
	return map[string]any{
		"hash": hash, "from": e.From, "to": c.profile.Contracts.UniversalRouter.Address, "input": "0x", "value": "0x0",
		"blockNumber": hexutil.Uint64(e.Block), "blockHash": e.BlockHash, "transactionIndex": hexutil.Uint64(e.Index / indexesPerTransaction),
	}
}

func (c *Chain) logs(_ context.Context, out []byte, q logQuery, most int) ([]byte, int, *rpcError) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	count := 0
	out = append(out, '[')
	for e := range c.events(q.Filter, q.from, q.to) {
		if count++; most != 0 && count > most {
			break
		}
		if count > 1 {
			out = append(out, ',')
		}
		out = appendLog(out, &e.Log)
	}
	return append(out, ']'), count, nil
}

// appendLog writes a log as Nitro does, with its useless timestamp.
func appendLog(out []byte, l *chain.Log) []byte {
	out = appendHex(append(out, `{"address":`...), l.Address[:])
	out = append(out, `,"topics":[`...)
	for i := range l.Topics {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendHex(out, l.Topics[i][:])
	}
	out = appendHex(append(out, `],"data":`...), l.Data)
	out = strconv.AppendUint(append(out, `,"blockNumber":"0x`...), l.Block, 16)
	out = appendHex(append(out, `","transactionHash":`...), l.TxHash[:])
	out = strconv.AppendUint(append(out, `,"transactionIndex":"0x`...), uint64(l.Index/indexesPerTransaction), 16)
	out = appendHex(append(out, `","blockHash":`...), l.BlockHash[:])
	out = strconv.AppendUint(append(out, `,"blockTimestamp":"0x0","logIndex":"0x`...), uint64(l.Index), 16)
	return append(out, `","removed":false}`...)
}

// appendHex spreads four bytes at a time into eight digits. The server shares
// its cores with the indexer that it measures, and this is most of its work.
func appendHex(out, b []byte) []byte {
	out = append(out, `"0x`...)
	for ; len(b) >= 4; b = b[4:] {
		x := uint64(binary.BigEndian.Uint32(b))
		x = (x | x<<16) & 0x0000ffff0000ffff
		x = (x | x<<8) & 0x00ff00ff00ff00ff
		x = (x | x<<4) & 0x0f0f0f0f0f0f0f0f
		letters := (x + 0x0606060606060606) >> 4 & 0x0101010101010101
		out = binary.BigEndian.AppendUint64(out, x+0x3030303030303030+letters*('a'-'0'-10))
	}
	if len(b) > 0 {
		out = fmt.Appendf(out, "%x", string(b))
	}
	return append(out, '"')
}
