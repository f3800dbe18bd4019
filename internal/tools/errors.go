package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hookline/hookline/internal/text"
)

// maxMessage bounds an error or a summary, in characters.
const maxMessage = 1200

// Codes that every tool set shares. A set may add its own, with an Error.Status.
const (
	CodeInvalid      = "invalid_request"
	CodeUnauthorized = "unauthorized"
	CodeForbidden    = "forbidden"
	CodeRefused      = "policy_refused"
	CodeNotFound     = "not_found"
	CodeTooLarge     = "too_large"
	CodeNoRoute      = "no_route"
	CodeRateLimited  = "rate_limited"
	CodeInternal     = "internal"
	CodeUpstream     = "upstream_error"
	CodeUnavailable  = "unavailable"
	CodeTimeout      = "timeout"
)

var statuses = map[string]int{
	CodeInvalid:      http.StatusBadRequest,
	CodeUnauthorized: http.StatusUnauthorized,
	CodeForbidden:    http.StatusForbidden,
	CodeRefused:      http.StatusForbidden,
	CodeNotFound:     http.StatusNotFound,
	CodeTooLarge:     http.StatusRequestEntityTooLarge,
	CodeNoRoute:      http.StatusUnprocessableEntity,
	CodeRateLimited:  http.StatusTooManyRequests,
	CodeInternal:     http.StatusInternalServerError,
	CodeUpstream:     http.StatusBadGateway,
	CodeUnavailable:  http.StatusServiceUnavailable,
	CodeTimeout:      http.StatusGatewayTimeout,
}

// Error is a failure that a caller can act on.
type Error struct {
	Code    string
	Message string
	Status  int // over HTTP; zero: that of Code

	// Details is a struct or map whose fields join "error" and "code" in the JSON.
	Details any
}

// Errorf makes an Error.
func Errorf(code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid blames the caller's arguments for err.
func Invalid(err error) *Error {
	return &Error{Code: CodeInvalid, Message: err.Error()}
}

func (e *Error) Error() string { return e.Message }

// HTTPStatus is the status of a REST reply that carries the error.
func (e *Error) HTTPStatus() int {
	return cmp.Or(e.Status, statuses[e.Code], http.StatusUnprocessableEntity)
}

// JSON is the error as an object: "error", "code", then the details.
func (e *Error) JSON() []byte {
	details, _ := encode(e.Details) // details that fail are left out
	return joinObjects(struct {
		Error string `json:"error"`
		Code  string `json:"code"`
	}{e.line(), e.Code}, details)
}

func (e *Error) line() string { return text.Sanitize(e.Message, maxMessage) }

// explain gives a code to an error that has none. What a handler has not blamed
// on its caller came from something that it asked: a node, a provider, a file.
func explain(ctx context.Context, err error, timeout time.Duration) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return Errorf(CodeTimeout, "no answer within %s: %s", timeout, withoutURL(err))
	case ctx.Err() != nil:
		return Errorf(CodeUnavailable, "the call was cancelled")
	}
	return Errorf(CodeUpstream, "%s", withoutURL(err))
}

// withoutURL drops the URL that net/http puts in its errors, as it may hold a key.
func withoutURL(err error) string {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return strings.ReplaceAll(err.Error(), failed.Error(), failed.Err.Error())
	}
	return err.Error()
}
