package chain

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/hookline/hookline/chain/internal/refusal"
)

const (
	// maxReply is three times the size of 10,000 swap logs.
	maxReply = 32 << 20
	// maxRetryAfter keeps a mistaken header from closing an endpoint for days.
	maxRetryAfter = 10 * time.Minute
)

// post reads the body whatever the status, since errors come under all of them.
func (l link) post(ctx context.Context, payload []byte, body *bytes.Buffer) (status int, retryAfter time.Duration, f *fault) {
	ctx, cancel := context.WithTimeout(ctx, l.timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, l.url, bytes.NewReader(payload))
	if err != nil {
		return 0, 0, l.unreachable(ctx, err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", l.client.opts.UserAgent)
	response, err := l.client.http.Do(request)
	if err != nil {
		return 0, 0, l.unreachable(ctx, err)
	}
	defer response.Body.Close()

	if response.ContentLength <= maxReply {
		body.Grow(int(max(response.ContentLength, 0)) + bytes.MinRead)
		_, err = body.ReadFrom(io.LimitReader(response.Body, maxReply+1))
	}
	switch {
	case response.ContentLength > maxReply, body.Len() > maxReply:
		f = l.fault(refusal.Results, "the reply is larger than %d MiB", maxReply>>20)
		f.whole = true
	case err != nil && ctx.Err() != nil:
		f = l.silence()
	case err != nil:
		f = l.fault(refusal.Broken, "the reply broke off: %v", err)
		f.whole = true
	}
	return response.StatusCode, parseRetryAfter(response.Header.Get("Retry-After")), f
}

func (l link) unreachable(ctx context.Context, err error) *fault {
	if ctx.Err() != nil {
		return l.silence()
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the wrapper quotes the URL
	}
	return l.fault(refusal.Unreachable, "%v", err)
}

func (l link) silence() *fault {
	f := l.fault(refusal.Unreachable, "timed out with no answer in %s", l.timeout.Round(10*time.Millisecond))
	f.timedOut, f.lasted = true, l.timeout
	return f
}

// parseRetryAfter reads either form of the header: seconds, or a date.
func parseRetryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(max(time.Until(date), 0), maxRetryAfter)
	}
	return 0
}
