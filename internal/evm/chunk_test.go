package evm

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzDecode(f *testing.F) {
	f.Add(make([]byte, outputHead))
	f.Add(make([]byte, outputHead+2*replyHead))
	f.Add(append(make([]byte, outputHead+replyHead-1), 2, 0xaa, 0xbb))
	f.Add(append(make([]byte, outputHead+replyHead-1), 9))
	f.Fuzz(func(t *testing.T, output []byte) {
		replies := make([]Reply, 2)
		c := chunk{reads: []pendingRead{{reply: &replies[0]}, {reply: &replies[1]}}}
		if c.decode(output) != nil {
			return
		}
		size := outputHead
		for _, reply := range replies[:c.answered] {
			size += replyHead + len(reply.Data)
		}
		assert.Len(t, output, size)
	})
}
