package erc20

import (
	"bytes"
	"math/big"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/text"
)

// The most characters that are kept of a symbol and of a name.
const (
	maxSymbol = 32
	maxName   = 96
)

// readText reads a string, or the bytes32 that tokens older than the standard
// return. Anything else is no text.
func readText(reply evm.Reply, maxRunes int) string {
	if !reply.OK {
		return ""
	}
	raw := reply.Data
	if len(raw) != 32 {
		raw = abiString(raw)
	}
	return text.Sanitize(string(bytes.TrimRight(raw, "\x00")), maxRunes)
}

// abiString returns as much of an ABI-encoded string as data holds, since the
// lens cuts a long reply short.
func abiString(data []byte) []byte {
	if len(data) < 64 {
		return nil
	}
	rest := data[atMost(data[:32], len(data)):]
	if len(rest) < 32 {
		return nil
	}
	return rest[32:][:atMost(rest[:32], len(rest)-32)]
}

func atMost(word []byte, limit int) int {
	if n := new(big.Int).SetBytes(word); n.Cmp(big.NewInt(int64(limit))) < 0 {
		return int(n.Int64())
	}
	return limit
}
