package evm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"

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

// Read is a static call, which can spend only its own gas.
type Read struct {
	To common.Address
	// Data is empty to learn only the codehash and the size of the code.
	Data []byte
	// Gas defaults to DefaultGas.
	Gas uint64
	// MaxReply defaults to DefaultMaxReply. A longer reply is cut to this many bytes.
	MaxReply int
}

func (r Read) gas() uint64 { return cmp.Or(r.Gas, DefaultGas) }

func (r Read) maxReply() int { return cmp.Or(r.MaxReply, DefaultMaxReply) }

// Reply is the outcome of a Read.
type Reply struct {
	// OK is true if code ran and returned. Data is what it returned or reverted with.
	OK   bool
	Data []byte
	// Codehash is zero for an address without code.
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
// or room, or if a block arrives between two calls at [chain.Latest].
//
// The other calls travel in the same round trip. Their failures are in their Err.
func ReadAll(ctx context.Context, c *chain.Client, block uint64, reads []Read, others ...*chain.Call) (replies []Reply, atBlock uint64, err error) {
	for _, r := range reads {
		if r.Gas > maxReadGas || len(r.Data) > maxReadSize || r.MaxReply < 0 || r.MaxReply > maxReadSize {
			return nil, 0, fmt.Errorf("a read may have at most %d gas and %d bytes each way", maxReadGas, maxReadSize)
		}
	}
	features, err := c.Features(ctx)
	if err != nil {
		return nil, 0, err
	}
	replies = make([]Reply, len(reads))
	for pending := split(features, reads, replies); len(pending) > 0; others = nil {
		if err := ask(ctx, c, features, block, pending, others); err != nil {
			return nil, 0, fmt.Errorf("read contracts: %w", err)
		}
		if block == chain.Latest {
			// The oldest is the one block that every endpoint asked is sure to have.
			for _, part := range pending {
				block = min(block, part.block)
			}
			for _, part := range pending {
				if part.block != block {
					part.answered = 0
				}
			}
		}
		pending = unanswered(pending)
	}
	return replies, block, nil
}

// ask sends every chunk in one batch and reads the answers.
func ask(ctx context.Context, c *chain.Client, features chain.Features, block uint64, chunks []*chunk, others []*chain.Call) error {
	jobs := make([]*Job, len(chunks))
	calls := make([]*chain.Call, len(chunks))
	for i, part := range chunks {
		job, err := Prepare(features, readerCode, part.encode(features), block, Env{})
		if err != nil {
			return err
		}
		jobs[i], calls[i] = job, job.Call
	}
	if err := c.Batch(ctx, append(calls, others...)...); err != nil {
		return err
	}
	for i, part := range chunks {
		output, err := jobs[i].Result()
		if err != nil {
			return err
		}
		if err := part.decode(output); err != nil {
			return err
		}
		if part.answered == 0 && len(part.reads) > 0 {
			return errors.New("the endpoint gives an eth_call too little gas")
		}
	}
	return nil
}

func unanswered(chunks []*chunk) (rest []*chunk) {
	for _, part := range chunks {
		if part.answered < len(part.reads) {
			rest = append(rest, &chunk{reads: part.reads[part.answered:], replies: part.replies[part.answered:]})
		}
	}
	return rest
}
