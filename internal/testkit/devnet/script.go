package devnet

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
)

// setupGas is enough to create a v3 pool.
const setupGas = 8_000_000

// script gathers deployments and transactions so that many share a block, which is what makes a start
// quick. After a step fails the rest do nothing, and commit returns that first error.
type script struct {
	*Chain
	ctx      context.Context
	err      error
	pending  []deployment
	txs      []Tx
	receipts []*types.Receipt // of the last commit
}

type deployment struct {
	at      common.Address
	runtime []byte
}

func (c *Chain) script(ctx context.Context) *script { return &script{Chain: c, ctx: ctx} }

func (s *script) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *script) rpc(result any, method string, params ...any) {
	if s.err == nil {
		s.err = s.RPC(s.ctx, result, method, params...)
	}
}

func (s *script) artifact(name string) *Artifact {
	if s.err == nil {
		var artifact *Artifact
		if artifact, s.err = contracts.get(s.ctx, name); s.err == nil {
			return artifact
		}
	}
	return &Artifact{}
}

func (s *script) setCode(at common.Address, code []byte) {
	s.rpc(nil, "anvil_setCode", at, hexutil.Bytes(code))
}

func (s *script) setBalance(account common.Address, wei *big.Int) {
	s.rpc(nil, "anvil_setBalance", account, (*hexutil.Big)(wei))
}

// deploy puts a contract at a chosen address, and returns its runtime code. The creation code runs at that
// address, so immutables and storage come out as on mainnet: in a call for the code, and in commit for the storage.
func (s *script) deploy(at common.Address, contract *Artifact, args ...any) []byte {
	var runtime hexutil.Bytes
	s.setCode(at, slices.Concat(contract.Creation, encode(args...)))
	s.rpc(&runtime, "eth_call", map[string]any{"from": s.Owner.Address, "to": at}, "latest")
	s.pending = append(s.pending, deployment{at, runtime})
	return runtime
}

// call queues a transaction from the owner.
func (s *script) call(to common.Address, signature string, args ...any) {
	s.txs = append(s.txs, Tx{From: s.Owner.Address, To: to, Data: Calldata(signature, args...), Gas: setupGas})
}

// at sets the time of the next block.
func (s *script) at(t time.Time) { s.rpc(nil, "evm_setTime", t.Unix()) }

// commit finishes the deployments in one block, then mines the transactions.
func (s *script) commit() error {
	var constructors []Tx
	for _, d := range s.pending {
		constructors = append(constructors, Tx{From: s.Owner.Address, To: d.at})
	}
	s.mine(constructors)
	for _, d := range s.pending {
		s.setCode(d.at, d.runtime)
	}
	s.mine(s.txs)
	s.pending, s.txs = nil, nil
	return s.err
}

// flush commits in the middle of a script, whose last commit reports the error.
func (s *script) flush() { s.fail(s.commit()) }

func (s *script) mine(txs []Tx) {
	if s.err != nil || len(txs) == 0 {
		return
	}
	s.receipts, s.err = s.SendAll(s.ctx, txs...)
	if i := slices.IndexFunc(s.receipts, func(r *types.Receipt) bool { return r.Status == 0 }); i >= 0 {
		s.err = fmt.Errorf("call 0x%.4x to %s: %w", txs[i].Data, txs[i].To, s.err)
	}
}

// Deploy puts a contract of your own, from Compile, at an address, or at a new one if that is zero.
// Owner runs its constructor, with arguments as for Calldata.
func (c *Chain) Deploy(ctx context.Context, at common.Address, contract *Artifact, args ...any) (common.Address, error) {
	if at == (common.Address{}) {
		at = c.freshAddress()
	}
	s := c.script(ctx)
	s.deploy(at, contract, args...)
	return at, s.commit()
}
