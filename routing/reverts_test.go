package routing

import (
	"testing"

	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/chain"
)

// Router 2.1.2, which a profile may name, reverts where 2.1.1 fills in part.
func TestAnUnfilledExactOutputIsNamed(t *testing.T) {
	data := append(crypto.Keccak256([]byte("V4ExactOutputUnfilled(uint256,uint256)"))[:4], make([]byte, 64)...)
	assert.Equal(t, "V4ExactOutputUnfilled", revertReason(&chain.RevertError{Data: data}))
}
