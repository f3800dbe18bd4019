package passport

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/ethereum/go-ethereum/common"
)

// Options adjust an Inspector. The zero value gives the defaults.
type Options struct {
	// TrustAge is how old a hook's first pool must be, in chain time, before
	// the hook is pinned. Zero means 24 hours; a negative age means no wait.
	TrustAge time.Duration
	// BlockscoutKey is the API key for the profile's Blockscout, if it has one.
	BlockscoutKey string
	// Logger receives code changes and failed probes. Nil discards them.
	Logger *slog.Logger
}

// Inspector pins code and writes passports. It is safe for concurrent use.
type Inspector struct{}

// Passport returns a hook's passport from the index, or else builds it live.
func (i *Inspector) Passport(context.Context, common.Address) (*Passport, error) {
	return nil, errors.ErrUnsupported
}

// Standing returns what the index holds on a hook, without any RPC call.
func (i *Inspector) Standing(context.Context, common.Address) (Standing, error) {
	return Standing{}, errors.ErrUnsupported
}

// Recheck compares the profile's contracts and the hooks with their pins at a block.
func (i *Inspector) Recheck(context.Context, uint64, []common.Address) (Check, error) {
	return Check{}, errors.ErrUnsupported
}

// RunDue does up to limit pieces of due work and returns how many it did.
func (i *Inspector) RunDue(context.Context, int) (int, error) { return 0, errors.ErrUnsupported }

// Accept makes an address's present code its pin.
func (i *Inspector) Accept(context.Context, common.Address) error { return errors.ErrUnsupported }

// ImportHooklist stores the names and audit links of Uniswap's hooklist.
func (i *Inspector) ImportHooklist(context.Context, []byte) (int, error) {
	return 0, errors.ErrUnsupported
}
