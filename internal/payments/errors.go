package payments

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/text"
)

// The codes of failures, beside those of package provider. Agents match on them.
const (
	CodeInvalid        = "invalid_request"
	CodeInvalidAddress = "invalid_address"
	CodeUnknownChain   = "unknown_chain"
	CodeUnknownToken   = "unknown_token"
	CodeTestnet        = "testnet"
	CodePriceMoved     = "price_moved"
	CodeUnclear        = "outcome_unknown"
	CodePrivacyOff     = "privacy_unavailable"
)

// Error is how every method fails, except that the policy refuses with a *policy.Refusal.
type Error struct {
	Code, Message string
	Details
}

// Details are what an error has to say beyond its message.
type Details struct {
	Route       *Route    `json:"route,omitempty"` // the fresh one, with price_moved
	Unavailable []Failure `json:"unavailable,omitempty"`
}

func (e *Error) Error() string { return e.Message }

func errorf(code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) *Error { return errorf(CodeInvalid, format, args...) }

// shown prepares a caller's text for an error message.
func shown(s string) string { return text.Sanitize(s, 64) }

// Failure says why one provider gave no answer.
type Failure struct {
	Provider string `json:"provider"`
	Code     string `json:"code"`
	Message  string `json:"message"`

	minimum *big.Int
}

func failureOf(p provider.Provider, err error) Failure {
	e := provider.AsError(err)
	return Failure{Provider: p.Name(), Code: string(e.Code), Message: e.Message, minimum: e.Minimum}
}

// urgency orders codes by how much they help a caller: "no route" is the answer
// only if no provider might have one for another amount or at another time.
var urgency = []provider.Code{
	provider.AmountTooLow, provider.Mismatch, provider.Throttled, provider.Unavailable,
	provider.BadReply, provider.KeyRequired, provider.NotFound, provider.NoRoute,
}

// allFailed joins one or more failures into an error that names each provider.
func allFailed(failures ...Failure) *Error {
	best, messages := len(urgency)-1, []string{}
	for _, f := range failures {
		best = min(best, slices.Index(urgency, provider.Code(f.Code)))
		messages = append(messages, f.Provider+": "+f.Message)
	}
	return &Error{Code: string(urgency[best]), Message: strings.Join(messages, "; "), Details: Details{Unavailable: failures}}
}
