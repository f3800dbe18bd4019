package trade

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
)

// questions gathers calls of getters, so that they share one eth_call.
type questions struct {
	reads   []evm.Read
	replies []*evm.Reply
}

// ask returns where send will put the reply.
func (q *questions) ask(to common.Address, signature string, arguments ...common.Address) *evm.Reply {
	data := crypto.Keccak256([]byte(signature))[:4]
	for _, argument := range arguments {
		data = append(data, common.BytesToHash(argument[:]).Bytes()...)
	}
	reply := new(evm.Reply)
	q.reads, q.replies = append(q.reads, evm.Read{To: to, Data: data}), append(q.replies, reply)
	return reply
}

func (q *questions) send(ctx context.Context, client *chain.Client, block uint64, others ...*chain.Call) error {
	if len(q.reads) == 0 {
		return nil
	}
	replies, _, err := evm.ReadAll(ctx, client, block, q.reads, others...)
	for i, reply := range replies {
		*q.replies[i] = reply
	}
	return err
}
