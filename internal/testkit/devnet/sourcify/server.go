// Package sourcify is a local stand-in for the contract look-up of Sourcify's v2 API.
package sourcify

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/testkit/devnet/toolchain"
)

type object = map[string]any

// Contract is what the service knows about a verified address.
type Contract struct {
	Artifact *toolchain.Artifact
	Compiler string
	Source   string // of the artifact's file
	Code     []byte // as it is on the chain
	Deployer common.Address
}

// Resolver reads a proxy's type and target from the chain. The type is "" for a contract that is no proxy.
type Resolver func(ctx context.Context, proxy common.Address) (kind string, target common.Address, err error)

// Server is a running stand-in.
type Server struct {
	URL string

	http     *httptest.Server
	chainID  string
	resolve  Resolver
	verified sync.Map // address to Contract
	outage   atomic.Int64
	requests atomic.Int64
}

// Start serves one chain on a free loopback port.
func Start(chainID uint64, resolve Resolver) *Server {
	s := &Server{chainID: strconv.FormatUint(chainID, 10), resolve: resolve}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v2/contract/{chain}/{address}", s.lookup)
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL
	return s
}

// Close stops the server.
func (s *Server) Close() { s.http.Close() }

// Verify makes an address verified.
func (s *Server) Verify(address common.Address, c Contract) { s.verified.Store(address, c) }

// SetOutage makes every request fail with an HTTP status, or ends the outage if that is 0.
// 429 and 500 come with Sourcify's error object, any other with a gateway's HTML page.
func (s *Server) SetOutage(status int) { s.outage.Store(int64(status)) }

// Requests counts the look-ups so far.
func (s *Server) Requests() int { return int(s.requests.Load()) }

func (s *Server) contract(address common.Address) (Contract, bool) {
	value, _ := s.verified.Load(address)
	c, ok := value.(Contract)
	return c, ok
}

func (s *Server) lookup(w http.ResponseWriter, r *http.Request) {
	s.requests.Add(1)
	if status := int(s.outage.Load()); status != 0 {
		failWith(w, status)
		return
	}
	if r.PathValue("chain") != s.chainID {
		refuse(w, http.StatusBadRequest, "unsupported_chain", "Chain not found")
		return
	}
	address := common.HexToAddress(r.PathValue("address"))
	if !wellFormed(r.PathValue("address"), address) {
		refuse(w, http.StatusBadRequest, "invalid_parameter", "Invalid address")
		return
	}
	chosen, err := parseSelection(r.URL.Query())
	if err != nil {
		refuse(w, http.StatusBadRequest, "invalid_parameter", err.Error())
		return
	}
	body := object{"match": nil, "creationMatch": nil, "runtimeMatch": nil, "chainId": s.chainID, "address": address.Hex()}
	c, ok := s.contract(address)
	if !ok {
		reply(w, http.StatusNotFound, body)
		return
	}
	body["match"], body["runtimeMatch"] = "match", "match"
	body["verifiedAt"], body["matchId"] = "2026-01-01T00:00:00Z", strconv.Itoa(int(address[0])<<8|int(address[1]))
	chosen.copy(body, s.describe(r.Context(), address, c))
	reply(w, http.StatusOK, body)
}

func failWith(w http.ResponseWriter, status int) {
	switch status {
	case http.StatusTooManyRequests:
		refuse(w, status, "too_many_requests", "Too many requests")
	case http.StatusInternalServerError:
		refuse(w, status, "internal_error", "Internal error")
	default:
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(status)
		_, _ = w.Write([]byte("<html><body>" + http.StatusText(status) + "</body></html>"))
	}
}

func refuse(w http.ResponseWriter, status int, code, message string) {
	reply(w, status, object{"customCode": code, "message": message, "errorId": "00000000-0000-4000-8000-000000000000"})
}

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}
