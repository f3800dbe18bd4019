package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-resty/resty/v2"

	"github.com/hookline/hookline/internal/text"
)

const (
	// maxReply bounds a reply after decompression. The largest are lists of currencies.
	maxReply = 8 << 20
	// maxPause is the longest Retry-After that is worth a user's wait.
	maxPause     = 2 * time.Second
	defaultPause = 200 * time.Millisecond
	// shortestKey is the length under which a key could be any word of a reply.
	shortestKey = 8
)

// Endpoint is where a provider is, and the operator's key for it.
type Endpoint struct {
	URL, Key string
}

// Client calls one provider's JSON API. The caller's context is its only timeout.
type Client struct {
	name, keySetting, key string
	secrets               []string // the key, and the parts of the URL that may be one
	http                  *resty.Client
}

// NewClient makes a client that sends the key, if there is one, in a header after
// a prefix. keySetting is the variable that errors tell the operator to set.
func NewClient(name string, e Endpoint, keySetting, header, prefix string) *Client {
	// A redirect would carry the key to another host, and could repeat an order.
	stay := resty.RedirectPolicyFunc(func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse })
	// No cookie jar: it would tie one user's swaps to the next's.
	c := resty.NewWithClient(&http.Client{}).SetBaseURL(e.URL).SetRedirectPolicy(stay).SetResponseBodyLimit(maxReply).
		SetHeader("Accept", "application/json").SetHeader("User-Agent", "hookline").SetLogger(silent{}).
		SetRetryCount(1).SetRetryWaitTime(defaultPause).SetRetryMaxWaitTime(maxPause).
		SetRetryAfter(func(_ *resty.Client, reply *resty.Response) (time.Duration, error) { return retryPause(reply), nil })
	if e.Key != "" {
		c.SetHeader(header, prefix+e.Key)
	}
	return &Client{name: name, keySetting: keySetting, key: e.Key, secrets: e.secrets(), http: c}
}

// secrets includes the URL's password and its long path segments, where a proxy
// takes its key: servers repeat the path when they know no such route.
func (e Endpoint) secrets() []string {
	secrets := []string{e.Key}
	if u, err := url.Parse(e.URL); err == nil {
		password, _ := u.User.Password()
		segments := strings.Split(u.Path+"/"+u.EscapedPath(), "/")
		secrets = append(secrets, password)
		secrets = append(secrets, slices.DeleteFunc(segments, func(s string) bool { return len(s) < shortestKey })...)
	}
	return slices.DeleteFunc(secrets, func(s string) bool { return s == "" })
}

// Call is one request: a POST if it has a body, else a GET.
type Call struct {
	Path  string
	Query url.Values
	Body  any

	// Once forbids a second attempt. Without it, a 429 or a 5xx is tried once more.
	Once bool

	// Explain may improve the error of a reply that is not a success.
	Explain func(status int, reason Reason, e *Error)
}

// Reason is what a provider says about a failure, sanitized.
type Reason struct {
	Code, Message string
}

// Do makes the call and decodes the reply into out.
func (c *Client) Do(ctx context.Context, call Call, out any) error {
	reply, err := c.send(ctx, call)
	switch {
	case errors.Is(err, resty.ErrResponseBodyTooLarge):
		return Errorf(BadReply, "%s sent a reply of more than %d MiB", c.name, maxReply>>20)
	case err != nil && ctx.Err() != nil:
		return Errorf(Unavailable, "%s did not answer in time", c.name)
	case err != nil: // its text would show the URL, which may hold a secret
		return Errorf(Unavailable, "%s cannot be reached", c.name)
	}
	body := reply.Body()
	if len(c.key) >= shortestKey {
		body = bytes.ReplaceAll(body, []byte(c.key), []byte("[key]"))
	}
	if !reply.IsSuccess() {
		return c.failure(call, reply.StatusCode(), body)
	}
	if json.Unmarshal(body, out) != nil {
		return Errorf(BadReply, "%s sent a malformed reply", c.name)
	}
	return nil
}

func (c *Client) send(ctx context.Context, call Call) (*resty.Response, error) {
	request := c.http.R().SetContext(ctx).SetQueryParamsFromValues(call.Query).
		AddRetryCondition(func(reply *resty.Response, err error) bool {
			return err == nil && !call.Once && retryPause(reply) <= maxPause &&
				(reply.StatusCode() == http.StatusTooManyRequests || reply.StatusCode() >= http.StatusInternalServerError)
		})
	if call.Body == nil {
		return request.Get(call.Path)
	}
	return request.SetHeader("Content-Type", "application/json").SetBody(call.Body).Post(call.Path)
}

// retryPause is the wait that a reply asks for. A date counts as too long.
func retryPause(reply *resty.Response) time.Duration {
	seconds, err := strconv.ParseUint(cmp.Or(reply.Header().Get("Retry-After"), "0"), 10, 16)
	if err != nil {
		return time.Hour
	}
	return time.Duration(seconds) * time.Second
}

func (c *Client) failure(call Call, status int, body []byte) *Error {
	var said struct{ Message, ErrorCode, Error string }
	_ = json.Unmarshal(body, &said) // a gateway's HTML page says nothing more than its status
	reason := Reason{Code: c.sanitize(cmp.Or(said.ErrorCode, said.Error)), Message: c.sanitize(said.Message)}
	var e *Error
	switch {
	case status == http.StatusUnauthorized && c.key == "":
		e = Errorf(KeyRequired, "%s needs a key: the operator must set %s", c.name, c.keySetting)
	case status == http.StatusUnauthorized:
		e = Errorf(KeyRequired, "%s rejected the key in %s", c.name, c.keySetting)
	case status == http.StatusTooManyRequests:
		e = Errorf(Throttled, "%s is limiting requests (HTTP 429); wait a minute", c.name)
	case status == http.StatusNotFound:
		e = Errorf(NotFound, "%s does not know what was asked for (HTTP 404)", c.name)
	case status/100 == 4 && status != http.StatusRequestTimeout:
		e = Errorf(NoRoute, "%s declined (HTTP %d)", c.name, status)
	default:
		e = Errorf(Unavailable, "%s failed (HTTP %d)", c.name, status)
	}
	if words := strings.TrimSpace(reason.Code + " " + reason.Message); words != "" {
		e.Message += ": " + strconv.Quote(words)
	}
	if call.Explain != nil {
		call.Explain(status, reason, e)
	}
	return e
}

// sanitize hides the secrets, the key again among them: it may be short, or JSON may have escaped it.
func (c *Client) sanitize(s string) string {
	for _, secret := range c.secrets {
		s = strings.ReplaceAll(s, secret, "[key]")
	}
	return text.Sanitize(s, 160)
}

// silent keeps resty from logging URLs.
type silent struct{}

func (silent) Errorf(string, ...any) {}
func (silent) Warnf(string, ...any)  {}
func (silent) Debugf(string, ...any) {}
