package chain

import (
	"fmt"
	"strings"

	"github.com/ethereum/go-ethereum/accounts/abi"

	"github.com/hookline/hookline/internal/text"
)

// RevertError says that the EVM ran a message and it failed, by a revert or for
// lack of gas or funds. Asking again at the same block gives the same answer.
type RevertError struct {
	// Data is what the contract reverted with, if the node passed it on.
	Data []byte
	// Message is the node's wording, made safe to show.
	Message string
}

func (e *RevertError) Error() string {
	reason := e.Reason()
	if strings.Contains(e.Message, reason) {
		return e.Message
	}
	return "execution reverted: " + reason
}

// Reason decodes Error(string) and Panic(uint256). For a custom error it gives
// the selector, and without any data the node's message.
func (e *RevertError) Reason() string {
	if reason, err := abi.UnpackRevert(e.Data); err == nil {
		return text.Sanitize(reason, 200)
	}
	if len(e.Data) >= 4 {
		return fmt.Sprintf("custom error %#x", e.Data[:4])
	}
	return e.Message
}
