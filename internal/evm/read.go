package evm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
)

const (
	// DefaultGas is ample for a getter behind two proxies.
	DefaultGas = 200_000
	// DefaultMaxReply holds any name worth showing.
	DefaultMaxReply = 512

	maxReadGas  = 20_000_000
	maxReadSize = 16 << 10 // of a read's data, and of its reply
)

// Read is a static call, which can spend only its own gas, or a look at a storage slot.
type Read struct {
	To common.Address
	// Data is empty to learn only the codehash and the size of the code.
	Data []byte
	// Gas defaults to DefaultGas.
	Gas uint64
	// MaxReply defaults to DefaultMaxReply. A longer reply is cut to this many bytes.
	MaxReply int

	// From is the caller, for a contract that answers each caller differently.
	From common.Address
	// Slot, if set, is read from To's storage in place of a call.
	Slot *common.Hash
}

func (r Read) isPlain() bool { return r.Slot == nil && r.From == common.Address{} }

func (r Read) gas() uint64 { return cmp.Or(r.Gas, DefaultGas) }

func (r Read) maxReply() int { return cmp.Or(r.MaxReply, DefaultMaxReply) }

// Reply is the outcome of a Read.
type Reply struct {
	// OK is true if code ran and returned. Data is what it returned or reverted with.
	OK   bool
	Data []byte
	// Codehash is zero for an address without code. A read with From or Slot learns neither of these.
	Codehash common.Hash
	CodeSize int
}

// Uint returns the first word that the call returned, or nil if it returned none.
func (r Reply) Uint() *big.Int {
	if !r.OK || len(r.Data) < 32 {
		return nil
	}
	return new(big.Int).SetBytes(r.Data[:32])
}

// ReadAll makes any number of reads, all at one block, and returns that block's
// number. It takes one round trip, and more only if callees exhaust a call's gas
// or room, or if at [chain.Latest] a block arrives between two calls or a read
// needs a call to itself. The reply to a read of a slot is always OK.
//
// The other calls travel in the same round trip. Their failures are in their Err.
func ReadAll(ctx context.Context, c *chain.Client, block uint64, reads []Read, others ...*chain.Call) (replies []Reply, atBlock uint64, err error) {
	n, err := NewNode(ctx, c)
	if err != nil {
		return nil, 0, err
	}
	replies = make([]Reply, len(reads))
	var plain, slots, forwarded, alone []pendingRead
	for i, r := range reads {
		switch pending := (pendingRead{r, &replies[i]}); {
		case r.Gas > maxReadGas || len(r.Data) > maxReadSize || r.MaxReply < 0 || r.MaxReply > maxReadSize:
			return nil, 0, fmt.Errorf("a read may have at most %d gas and %d bytes each way", maxReadGas, maxReadSize)
		case r.isPlain():
			plain = append(plain, pending)
		case r.Slot != nil && n.canReplace(r.To):
			slots = append(slots, pending)
		case r.Slot == nil && n.canReplace(r.From):
			forwarded = append(forwarded, pending)
		default:
			alone = append(alone, pending)
		}
	}
	chunks := slices.Concat(n.split(plain), n.split(slots), n.split(forwarded))
	if len(chunks) == 0 {
		chunks = []*chunk{{}} // even no reads learn the block
	}
	for ; len(chunks)+len(alone) > 0; others = nil {
		var now []pendingRead
		if block != chain.Latest { // a call to itself does not say which block answered it
			now, alone = alone, nil
		}
		if err := n.ask(ctx, block, chunks, now, others); err != nil {
			return nil, 0, fmt.Errorf("read contracts: %w", err)
		}
		if block == chain.Latest {
			// The oldest is the one block that every endpoint asked is sure to have.
			block = slices.MinFunc(chunks, func(a, b *chunk) int { return cmp.Compare(a.block, b.block) }).block
			for _, part := range chunks {
				if part.block != block {
					part.answered = 0
				}
			}
		}
		chunks, alone = unanswered(chunks, alone)
	}
	return replies, block, nil
}

// ask sends the chunks, and the reads that take a call each, in one batch.
func (n *Node) ask(ctx context.Context, block uint64, chunks []*chunk, alone []pendingRead, others []*chain.Call) error {
	tasks := make([]Task, len(chunks))
	for i, part := range chunks {
		tasks[i] = n.task(part)
	}
	calls := make([]*chain.Call, len(alone))
	for i, r := range alone {
		if r.Slot != nil {
			*r.reply = Reply{Data: make([]byte, common.HashLength)}
			calls[i] = chain.StorageAt(r.To, *r.Slot, block, (*common.Hash)(r.reply.Data))
		} else {
			intrinsic, _ := intrinsicGas(Tx{To: &r.To, Data: r.Data})
			calls[i] = chain.EthCall(chain.Message{From: r.From, To: &r.To, Data: r.Data, Gas: intrinsic + r.gas()}, block, &r.reply.Data)
		}
	}
	if err := n.Run(ctx, block, tasks, slices.Concat(others, calls)...); err != nil {
		return err
	}
	for i, r := range alone {
		data, err := r.reply.Data, calls[i].Err
		if revert, ok := errors.AsType[*chain.RevertError](err); ok && r.Slot == nil {
			data = revert.Data
		} else if err != nil {
			return err
		}
		*r.reply = Reply{OK: err == nil, Data: data[:min(len(data), r.maxReply())]}
	}
	return nil
}

// unanswered returns what the chunks did not reach. A read that failed among
// stand-ins may have run into one, so it is added to those that go alone.
func unanswered(chunks []*chunk, alone []pendingRead) (rest []*chunk, _ []pendingRead) {
	for _, part := range chunks {
		for _, r := range part.reads[:part.answered] {
			if !r.isPlain() && !r.reply.OK {
				alone = append(alone, r)
			}
		}
		if part.answered < len(part.reads) {
			rest = append(rest, &chunk{reads: part.reads[part.answered:]})
		}
	}
	return rest, alone
}
