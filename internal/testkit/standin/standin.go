// Package standin imitates Relay, NEAR Intents, Exolix and ChangeNOW on loopback,
// for tests. Orders have state: a test deposits into one and watches it fill or
// refund. Any reply can be delayed, replaced or edited.
package standin

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/btcsuite/btcd/btcutil/base58"
)

// The keys that the stand-ins accept.
const (
	RelayKey     = "relay-secret-key"
	NearToken    = "near-secret-token"
	ExolixKey    = "exolix-secret-key"
	ChangeNOWKey = "changenow-secret-key"
)

// Object is a JSON object.
type Object = map[string]any

// Exchange is one request and its reply.
type Exchange struct {
	Method, Path string
	Query        url.Values
	Header       http.Header
	Body         Object
	Status       int
	Reply        any
}

// Opens reports whether the request was for a real order, not a price.
func (e Exchange) Opens() bool {
	if strings.Contains(e.Path, "/quote") {
		return e.Body["dry"] != true && e.Body["indicativeQuote"] != true
	}
	return e.Path == "/exolix/transactions" || e.Path == "/changenow/exchange"
}

// Providers is all four stand-ins, each under its own path: /relay, /near, /exolix and /changenow.
type Providers struct {
	URL    string
	signer ed25519.PrivateKey

	mu      sync.Mutex
	prices  map[string]float64
	orders  []*order
	traffic []Exchange
	edit    func(*Exchange)
	hang    func(Exchange) bool
}

// Start serves until the test ends.
func Start(t testing.TB) *Providers {
	seed := sha256.Sum256([]byte("stand-in"))
	p := &Providers{signer: ed25519.NewKeyFromSeed(seed[:]), prices: maps.Clone(prices)}
	server := httptest.NewServer(p)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	p.URL = server.URL
	return p
}

// SigningKey is the public key of the NEAR stand-in.
func (p *Providers) SigningKey() string {
	return "ed25519:" + base58.Encode(p.signer.Public().(ed25519.PublicKey))
}

// Env has the variables that point Hookline at the stand-ins, with every key set.
func (p *Providers) Env() map[string]string {
	return map[string]string{
		"HOOKLINE_RELAY_URL": p.URL + "/relay", "HOOKLINE_RELAY_API_KEY": RelayKey,
		"HOOKLINE_NEAR_URL": p.URL + "/near", "HOOKLINE_NEAR_TOKEN": NearToken, "HOOKLINE_NEAR_SIGNING_KEY": p.SigningKey(),
		"HOOKLINE_EXOLIX_URL": p.URL + "/exolix", "HOOKLINE_EXOLIX_API_KEY": ExolixKey,
		"HOOKLINE_CHANGENOW_URL": p.URL + "/changenow", "HOOKLINE_CHANGENOW_API_KEY": ChangeNOWKey,
	}
}

// Edit lets f change each reply from now on. A string reply is sent as it is.
func (p *Providers) Edit(f func(*Exchange)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.edit = f
}

// Hang withholds the matching replies, after acting on their requests.
func (p *Providers) Hang(match func(Exchange) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hang = match
}

// Traffic returns every exchange so far.
func (p *Providers) Traffic() []Exchange {
	p.mu.Lock()
	defer p.mu.Unlock()
	return append([]Exchange(nil), p.traffic...)
}

func (p *Providers) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e := Exchange{Method: r.Method, Path: r.URL.Path, Query: r.URL.Query(), Header: r.Header}
	body, _ := io.ReadAll(r.Body)
	_ = json.Unmarshal(body, &e.Body) // a GET has none
	if p.answer(&e) {
		<-r.Context().Done()
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(e.Status)
	if raw, ok := e.Reply.(string); ok {
		_, _ = io.WriteString(w, raw)
		return
	}
	_ = json.NewEncoder(w).Encode(e.Reply)
}

func (p *Providers) answer(e *Exchange) (hang bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch name, path, _ := strings.Cut(e.Path[1:], "/"); name {
	case "relay":
		e.Status, e.Reply = p.relay(path, *e)
	case "near":
		e.Status, e.Reply = p.near(path, *e)
	case "exolix":
		e.Status, e.Reply = p.exolix(path, *e)
	case "changenow":
		e.Status, e.Reply = p.changeNOW(path, *e)
	default:
		e.Status, e.Reply = failure(http.StatusNotFound, "no such provider")
	}
	if p.edit != nil {
		p.edit(e)
	}
	p.traffic = append(p.traffic, *e)
	return p.hang != nil && p.hang(*e)
}

func failure(status int, message string) (int, any) { return status, Object{"message": message} }

// Set changes the value at a dotted path of a reply. It steps into the first item of a list.
func Set(reply any, path string, value any) {
	if list, ok := reply.([]Object); ok {
		reply = list[0]
	}
	key, rest, nested := strings.Cut(path, ".")
	if nested {
		Set(reply.(Object)[key], rest, value)
		return
	}
	reply.(Object)[key] = value
}

func str(v any) string {
	s, _ := v.(string)
	return s
}
