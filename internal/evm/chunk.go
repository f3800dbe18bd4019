package evm

import (
	_ "embed"
	"encoding/binary"
	"errors"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
)

//go:generate go run ../testkit/devnet/solc -out reader.bin Reader.sol:Reader

//go:embed reader.bin
var readerCode []byte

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
	chunkGas   = maxCallGas / 2
)

var errGarbled = errors.New("the endpoint's answer is not the reader's")

// chunk is the reads of one eth_call, and where their replies go.
type chunk struct {
	reads   []Read
	replies []Reply

	block    uint64
	answered int
}

// room is how long an output may be. Creation code returns one byte besides.
func room(features chain.Features) int {
	if features.StateOverrides {
		return 512 << 10
	}
	return maxCodeSize - 1
}

// split returns at least one chunk, so that even no reads learn the block.
func split(features chain.Features, reads []Read, replies []Reply) (chunks []*chunk) {
	for {
		n := fitting(features, reads)
		chunks = append(chunks, &chunk{reads: reads[:n], replies: replies[:n]})
		if reads, replies = reads[n:], replies[n:]; len(reads) == 0 {
			return chunks
		}
	}
}

// fitting returns how many of the first reads one call is likely to answer.
func fitting(features chain.Features, reads []Read) int {
	input, output, gas := inputHead, outputHead, uint64(0)
	for i, r := range reads {
		input += readHead + len(r.Data)
		if input > MaxInput(readerCode) || output+replyHead+r.maxReply() > room(features) || gas+r.gas() > chunkGas {
			return i
		}
		output += replyHead + min(r.maxReply(), usualReply)
		gas += min(r.gas(), usualGas)
	}
	return len(reads)
}

func (c *chunk) encode(features chain.Features) []byte {
	input := binary.BigEndian.AppendUint32(nil, uint32(room(features)))
	for _, r := range c.reads {
		input = append(input, r.To[:]...)
		input = binary.BigEndian.AppendUint32(input, uint32(r.gas()))
		input = binary.BigEndian.AppendUint16(input, uint16(r.maxReply()))
		input = binary.BigEndian.AppendUint16(input, uint16(len(r.Data)))
		input = append(input, r.Data...)
	}
	return input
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
		c.replies[c.answered] = Reply{
			OK:       output[0] == 1,
			Codehash: common.Hash(output[1:33]),
			CodeSize: int(binary.BigEndian.Uint32(output[33:])),
			Data:     output[replyHead:end:end],
		}
		output = output[end:]
	}
	return nil
}
