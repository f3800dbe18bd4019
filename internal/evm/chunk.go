package evm

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
)

//go:generate go run ../testkit/devnet/solc -out reader.bin Reader.sol:Reader
//go:generate go run ../testkit/devnet/solc -out forwarder.bin Reader.sol:Forwarder

var (
	//go:embed reader.bin
	readerCode []byte
	//go:embed forwarder.bin
	forwarderCode []byte
)

// The sizes of the fixed fields in the formats that Reader.sol describes.
const (
	inputHead  = 4
	readHead   = 28
	outputHead = 8
	replyHead  = 39
)

// A chunk is sized for honest callees. Dishonest ones cost it another round trip.
const (
	usualGas   = 30_000
	usualReply = 96
	chunkGas   = MaxCallGas / 2
	// chunkStandIns bounds the overrides of one call, each of which is sent in full.
	chunkStandIns = 1000
)

var errGarbled = errors.New("the endpoint's answer is not the reader's")

// pendingRead is a read, and where its reply goes.
type pendingRead struct {
	Read
	reply *Reply
}

// asSent returns the call that the reader makes for a read, and the code that
// must then stand in at its callee, if any.
func (r Read) asSent() (call Read, standIn []byte) {
	switch {
	case r.Slot != nil:
		return Read{To: r.To, Data: r.Slot[:], Gas: 5000, MaxReply: common.HashLength}, slotReaderCode
	case r.From != common.Address{}:
		return Read{To: r.From, Data: slices.Concat(r.To[:], r.Data), Gas: r.gas() + r.gas()/32 + 5000, MaxReply: r.MaxReply}, forwarderCode
	}
	return r, nil
}

// chunk is the reads of one eth_call. All of them need the same stand-in, or none.
type chunk struct {
	reads []pendingRead

	block    uint64
	answered int
}

func (n *Node) split(reads []pendingRead) (chunks []*chunk) {
	for len(reads) > 0 {
		count := n.fitting(reads)
		chunks, reads = append(chunks, &chunk{reads: reads[:count]}), reads[count:]
	}
	return chunks
}

// fitting returns how many of the first reads one call is likely to answer.
func (n *Node) fitting(reads []pendingRead) int {
	input, output, gas := inputHead, outputHead, uint64(0)
	for i, pending := range reads {
		r, standIn := pending.asSent()
		input += readHead + len(r.Data)
		if input > n.MaxInput(readerCode) || output+replyHead+r.maxReply() > n.maxOutput() || gas+r.gas() > chunkGas ||
			standIn != nil && i == chunkStandIns {
			return i
		}
		output += replyHead + min(r.maxReply(), usualReply)
		gas += min(r.gas(), usualGas)
	}
	return len(reads)
}

func (n *Node) task(c *chunk) Task {
	input := binary.BigEndian.AppendUint32(nil, uint32(n.maxOutput()))
	overrides := map[common.Address]chain.Override{}
	for _, pending := range c.reads {
		r, standIn := pending.asSent()
		if standIn != nil {
			overrides[r.To] = chain.Override{Code: standIn}
		}
		input = append(input, r.To[:]...)
		input = binary.BigEndian.AppendUint32(input, uint32(r.gas()))
		input = binary.BigEndian.AppendUint16(input, uint16(r.maxReply()))
		input = binary.BigEndian.AppendUint16(input, uint16(len(r.Data)))
		input = append(input, r.Data...)
	}
	return Task{Code: readerCode, Input: input, Env: Env{Overrides: overrides}, Finish: func(output []byte) ([]Task, error) {
		return nil, c.decode(output)
	}}
}

func (c *chunk) decode(output []byte) error {
	if len(output) < outputHead {
		return errGarbled
	}
	c.block, output = binary.BigEndian.Uint64(output), output[outputHead:]
	if c.block == chain.Latest {
		return errGarbled
	}
	for ; len(output) > 0; c.answered++ {
		if len(output) < replyHead || output[0] > 1 || c.answered == len(c.reads) {
			return errGarbled
		}
		end := replyHead + int(binary.BigEndian.Uint16(output[37:]))
		if end > len(output) {
			return errGarbled
		}
		r := c.reads[c.answered]
		*r.reply = Reply{OK: output[0] == 1, Data: output[replyHead:end:end]}
		if r.isPlain() {
			r.reply.Codehash, r.reply.CodeSize = common.Hash(output[1:33]), int(binary.BigEndian.Uint32(output[33:]))
		}
		output = output[end:]
	}
	if c.answered == 0 && len(c.reads) > 0 {
		return errors.New("the endpoint gives an eth_call too little gas")
	}
	return nil
}
