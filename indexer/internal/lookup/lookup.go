// Package lookup asks the Uniswap contracts about pools directly, where waiting
// for their logs would take too long or tell too little.
package lookup

import (
	"context"
	"fmt"
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

var contracts, _ = abi.JSON(strings.NewReader(`[
	{"type": "function", "name": "aggregate3",
	 "inputs": [{"type": "tuple[]", "components": [
		{"name": "target", "type": "address"}, {"name": "allowFailure", "type": "bool"}, {"name": "callData", "type": "bytes"}]}],
	 "outputs": [{"type": "tuple[]", "components": [{"name": "success", "type": "bool"}, {"name": "returnData", "type": "bytes"}]}]},
	{"type": "function", "name": "poolKeys", "inputs": [{"type": "bytes25"}]},
	{"type": "function", "name": "getPool", "inputs": [{"type": "address"}, {"type": "address"}, {"type": "uint24"}]},
	{"type": "function", "name": "extsload", "inputs": [{"type": "bytes32[]"}], "outputs": [{"type": "bytes32[]"}]}]`))

// Chain is where the questions go.
type Chain struct {
	Client    *chain.Client
	Contracts chain.Contracts
}

// Keys asks the PositionManager for the keys of v4 pools. It knows those in
// which someone has minted a position. A key counts only if it hashes to the id.
func (c Chain) Keys(ctx context.Context, ids []common.Hash) (found []ingest.NewPool, err error) {
	if c.Contracts.PositionManager.Address == (common.Address{}) {
		return nil, nil
	}
	args := make([][]any, len(ids))
	for i, id := range ids {
		args[i] = []any{[25]byte(id[:25])}
	}
	replies, err := c.callEach(ctx, chain.Latest, c.Contracts.PositionManager.Address, "poolKeys", args)
	for i, reply := range replies {
		if len(reply) == 5*32 && crypto.Keccak256Hash(reply) == ids[i] {
			word := func(n int) *uint256.Int { return new(uint256.Int).SetBytes(reply[32*n : 32*n+32]) }
			found = append(found, ingest.NewPool{Pool: uniswap.Pool{Protocol: uniswap.V4, Key: uniswap.PoolKey{
				Currency0: word(0).Bytes20(), Currency1: word(1).Bytes20(),
				Fee: uint32(word(2).Uint64()), TickSpacing: int32(word(3).Uint64()), Hooks: word(4).Bytes20(),
			}}})
		}
	}
	return found, err
}

// maxSearchRequests is enough for the whole chain at ten million blocks a reply.
// On an endpoint with short ranges, searching is no faster than the backfill.
const maxSearchRequests = 20

// Initialize searches blocks, newest first, for the creation of one v4 pool. It
// returns nothing if a modest number of requests does not find it.
func (c Chain) Initialize(ctx context.Context, id common.Hash, blocks store.Ranges) ([]ingest.NewPool, error) {
	filter := chain.Filter{
		Addresses:   []common.Address{c.Contracts.PoolManager.Address},
		Topics:      [][]common.Hash{{uniswap.TopicInitialize}, {id}},
		Provisional: true, // the backfill comes by later
	}
	for requests := 0; len(blocks) > 0 && requests < maxSearchRequests; requests++ {
		newest := blocks[len(blocks)-1]
		page, err := c.Client.Logs(ctx, filter, newest.From, newest.To)
		if err != nil {
			return nil, err
		}
		if len(page.Logs) > 0 {
			pool, err := uniswap.ParseInitialize(&page.Logs[0])
			if err != nil {
				return nil, err
			}
			return []ingest.NewPool{{Pool: pool, Block: page.Logs[0].Block}}, nil
		}
		blocks = blocks.Without(store.Range{From: page.From, To: page.To})
	}
	return nil, nil
}

// v3Tiers are the usual fees with their tick spacings. The backfill finds others.
var v3Tiers = map[uint32]int32{100: 1, 500: 10, 3000: 60, 10000: 200}

// V3Pools asks the v3 factory for the pools of some pairs. ETH stands for WETH.
func (c Chain) V3Pools(ctx context.Context, block uint64, pairs [][2]common.Address) (found []ingest.NewPool, err error) {
	var keys []uniswap.PoolKey
	var args [][]any
	for _, pair := range pairs {
		for i := range pair {
			if pair[i] == (common.Address{}) {
				pair[i] = c.Contracts.WETH.Address
			}
		}
		if pair[0].Cmp(pair[1]) > 0 {
			pair[0], pair[1] = pair[1], pair[0]
		}
		for fee, spacing := range v3Tiers {
			keys = append(keys, uniswap.PoolKey{Currency0: pair[0], Currency1: pair[1], Fee: fee, TickSpacing: spacing})
			args = append(args, []any{pair[0], pair[1], big.NewInt(int64(fee))})
		}
	}
	replies, err := c.callEach(ctx, block, c.Contracts.V3Factory.Address, "getPool", args)
	for i, reply := range replies {
		if address := common.BytesToAddress(reply); len(reply) == 32 && address != (common.Address{}) {
			found = append(found, ingest.NewPool{Pool: uniswap.Pool{Protocol: uniswap.V3, Key: keys[i], Address: address}})
		}
	}
	return found, err
}

// Survey fills in the liquidity and tick of v4 pools, from the PoolManager's storage.
func (c Chain) Survey(ctx context.Context, surveys []ingest.Survey) error {
	// The pools are a mapping at slot 6. A pool's first word holds its tick above
	// the 160 bits of its price, and its fourth word is its liquidity.
	poolsSlot := common.Hash{31: 6}
	slots := make([][32]byte, 0, 2*len(surveys))
	for _, s := range surveys {
		first := new(uint256.Int).SetBytes(crypto.Keccak256(s.PoolID[:], poolsSlot[:]))
		slots = append(slots, first.Bytes32(), new(uint256.Int).AddUint64(first, 3).Bytes32())
	}
	var words [][32]byte
	if err := c.call(ctx, chain.Latest, c.Contracts.PoolManager.Address, "extsload", slots, &words); err != nil {
		return err
	}
	if len(words) != len(slots) {
		return fmt.Errorf("extsload gave %d words for %d slots", len(words), len(slots))
	}
	for i := range surveys {
		tick := words[2*i][9:12]
		surveys[i].Tick = int32(int8(tick[0]))<<16 | int32(tick[1])<<8 | int32(tick[2])
		surveys[i].Liquidity = new(uint256.Int).SetBytes(words[2*i+1][16:]).Float64()
	}
	return nil
}

// callEach calls one method with each list of arguments, through Multicall3. A
// call that fails has an empty reply.
func (c Chain) callEach(ctx context.Context, block uint64, to common.Address, method string, args [][]any) ([][]byte, error) {
	type subcall struct {
		Target       common.Address
		AllowFailure bool
		CallData     []byte
	}
	calls := make([]subcall, len(args))
	for i := range args {
		data, err := contracts.Pack(method, args[i]...)
		if err != nil {
			return nil, err
		}
		calls[i] = subcall{to, true, data}
	}
	var results []struct {
		Success    bool
		ReturnData []byte
	}
	if err := c.call(ctx, block, c.Contracts.Multicall3.Address, "aggregate3", calls, &results); err != nil {
		return nil, fmt.Errorf("%s: %w", method, err)
	}
	if len(results) != len(calls) {
		return nil, fmt.Errorf("%s: %d replies to %d calls", method, len(results), len(calls))
	}
	replies := make([][]byte, len(results))
	for i, result := range results {
		if result.Success {
			replies[i] = result.ReturnData
		}
	}
	return replies, nil
}

func (c Chain) call(ctx context.Context, block uint64, to common.Address, method string, arg, result any) error {
	data, err := contracts.Pack(method, arg)
	if err != nil {
		return err
	}
	var reply []byte
	if err = c.Client.Do(ctx, chain.EthCall(chain.Message{To: &to, Data: data}, block, &reply)); err == nil {
		err = contracts.UnpackIntoInterface(result, method, reply)
	}
	if err != nil {
		return fmt.Errorf("call %s: %w", method, err)
	}
	return nil
}
