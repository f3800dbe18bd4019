package provider

import (
	"errors"
	"fmt"
	"math/big"
)

// Code names a kind of failure. Agents match on codes, so they never change.
type Code string

// The failures that a provider can have.
const (
	NoRoute      Code = "no_route"
	AmountTooLow Code = "amount_too_low"
	NotFound     Code = "not_found"
	KeyRequired  Code = "key_required"
	Throttled    Code = "provider_rate_limited"
	Unavailable  Code = "provider_unavailable"
	BadReply     Code = "provider_bad_reply" // it cannot be read
	Mismatch     Code = "provider_mismatch"  // it can, and it is not what was asked for
)

// Error is a failure with a code. Its message holds no key and no URL.
type Error struct {
	Code    Code
	Message string
	Minimum *big.Int // with AmountTooLow, if the provider says: the least Request.Amount
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an *Error.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// AsError returns the *Error within err. Any other error counts as an outage.
func AsError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return &Error{Code: Unavailable, Message: err.Error()}
}

// Unclear reports whether the provider may have acted on the request all the same.
func (e *Error) Unclear() bool { return e.Code == Unavailable || e.Code == BadReply }
