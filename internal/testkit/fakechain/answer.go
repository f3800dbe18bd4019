package fakechain

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
)

// answer puts one call through the faults. Whatever happens, it returns out or an extension of it.
func (x *exchange) answer(ctx context.Context, out []byte, r *request) ([]byte, *rpcError) {
	switch {
	case x.dice.chance(x.CallThrottled):
		x.server.count(func(c *Counts) { c.Throttled++ })
		return out, x.Wording.throttle()
	case x.dice.chance(x.CallFailed):
		return out, refuse(200, -32095, "E5001: el nodo tropezó")
	case r.Method == "eth_chainId" && x.ChainID != 0:
		return appendJSON(out, hexutil.Uint64(x.ChainID)), nil
	case r.Method == "eth_getLogs" && x.NoLogs:
		return out, errNoMethod(r.Method)
	case (r.Method == "eth_call" || r.Method == "eth_estimateGas") && len(r.Params) > 2:
		if x.NoOverrides {
			return out, refuse(200, -32602, "too many arguments, want at most 2")
		}
		if x.IgnoreOverrides {
			r.Params = r.Params[:2]
		}
	}
	var lag uint64
	if x.dice.chance(x.Lagging) {
		lag = 1 + x.dice.next()%max(x.MaxLag, 1)
	}
	if r.Method != "eth_getLogs" && lag == 0 && x.FrozenAt == 0 && x.KeepBlocks == 0 && x.KeepState == 0 {
		return x.server.node.answer(ctx, out, r)
	}
	tip, failure := x.server.node.tip(ctx)
	if failure != nil {
		return out, failure
	}
	if x.FrozenAt != 0 && x.FrozenAt < tip {
		lag = tip - x.FrozenAt
	}
	if r.Method == "eth_getLogs" {
		return x.answerLogs(ctx, out, r, tip, tip-min(lag, tip))
	}
	return x.answerAt(ctx, out, r, tip, tip-min(lag, tip))
}

// oldest is the first block of the newest so many, or 0 if all are kept.
func oldest(tip, keep uint64) uint64 {
	if keep == 0 || keep > tip {
		return 0
	}
	return tip - keep + 1
}

// answerAt answers as a node whose head may be behind the chain's tip.
func (x *exchange) answerAt(ctx context.Context, out []byte, r *request, tip, head uint64) ([]byte, *rpcError) {
	param, namesBlock := blockParam[r.Method]
	switch block := r.block(head); {
	case r.Method == "eth_blockNumber":
		return appendJSON(out, hexutil.Uint64(head)), nil
	case !namesBlock:
	case r.Method == "eth_getBlockByNumber" && (block > head || block < oldest(tip, x.KeepBlocks)):
		return append(out, "null"...), nil
	case block > head:
		return out, x.Wording.behind(block)
	case r.Method != "eth_getBlockByNumber" && block < oldest(tip, cmp.Or(x.KeepState, x.KeepBlocks)):
		return out, refuse(200, -32000, "metadata is not found, %d", block)
	case head < tip && param < len(r.Params):
		r.Params[param] = appendJSON(nil, hexutil.Uint64(block))
	}
	return x.server.node.answer(ctx, out, r)
}

func (x *exchange) answerLogs(ctx context.Context, out []byte, r *request, tip, head uint64) ([]byte, *rpcError) {
	q, failure := r.logQuery(head)
	if failure != nil {
		return out, failure
	}
	if q.to > tip {
		x.server.count(func(c *Counts) { c.PastHead++ })
	}
	if failure := x.checkCaps(q, tip); failure != nil {
		return out, x.refused(failure)
	}
	served := q
	served.from, served.to = max(q.from, oldest(tip, x.KeepBlocks)), min(q.to, head)
	if served.from > served.to {
		return append(out, "[]"...), nil
	}
	start := len(out)
	out, count, failure := x.server.node.logs(ctx, out, served, x.MaxLogs)
	if failure != nil {
		return out, failure
	}
	if x.MaxLogs != 0 && count > x.MaxLogs {
		return out, x.refused(x.Wording.resultsError(x.MaxLogs))
	}
	x.server.count(func(c *Counts) { c.Logs += count })
	if count > 0 && x.dice.chance(x.Dirty) {
		out = x.soil(out, start, q)
	}
	return out, nil
}

func (x *exchange) checkCaps(q logQuery, tip uint64) *rpcError {
	selectors, several := q.selectors()
	limit := x.MaxRange
	if several {
		limit = cmp.Or(x.MaxRangeSeveral, limit)
	}
	if len(q.Addresses) == 0 {
		limit = cmp.Or(x.MaxRangeNoAddress, limit)
	}
	switch first := oldest(tip, x.KeepBlocks); {
	case x.NeedsAddress && len(q.Addresses) == 0:
		return x.Wording.addressError()
	case x.MaxSelectors != 0 && selectors > x.MaxSelectors:
		return refuse(200, -32602, "%d address and topic selectors specified in query, but only %d are allowed", selectors, x.MaxSelectors)
	case limit != 0 && q.to-q.from >= limit:
		return x.Wording.rangeError(q, limit)
	case q.from < first && !x.PruneSilently:
		return refuse(200, 4444, "pruned history unavailable: requested %d, earliest available %d", q.from, first)
	}
	return nil
}

// soil rewrites the array of logs at out[start:] with all that a client must ignore.
func (x *exchange) soil(out []byte, start int, q logQuery) []byte {
	var logs []json.RawMessage
	var model map[string]any
	if json.Unmarshal(out[start:], &logs) != nil || json.Unmarshal(pick(&x.dice, logs...), &model) != nil {
		return out
	}
	variant := func(changes map[string]any) json.RawMessage {
		log := maps.Clone(model)
		maps.Copy(log, changes)
		return appendJSON(nil, log)
	}
	var orphan common.Hash
	x.dice.fill(orphan[:])
	logs = append(logs, pick(&x.dice, logs...), pick(&x.dice, logs...),
		variant(map[string]any{"removed": true, "blockHash": orphan, "transactionHash": orphan}),
		variant(map[string]any{"removed": true, "blockHash": orphan, "logIndex": "0xfff"}),
		variant(map[string]any{"blockNumber": hexutil.Uint64(q.to + 1), "blockHash": orphan}))
	if q.from > 0 {
		logs = append(logs, variant(map[string]any{"blockNumber": hexutil.Uint64(q.from - 1), "blockHash": orphan}))
	}
	shuffle(&x.dice, logs)
	return appendJSON(out[:start], logs)
}
