package source

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/hookline/hookline/chain"
)

var (
	contract = common.HexToAddress("0xABCDEF")
	codehash = crypto.Keccak256Hash([]byte{0x60, 0x00})
)

const (
	abi = `[{"type":"function","name":"set","stateMutability":"nonpayable","inputs":[{"type":"tuple[]","components":[{"type":"uint8"},{"type":"bool"}]}]},
		{"type":"function","name":"fee","stateMutability":"view"},{"type":"event","name":"Set"}]`
	verified = `{"match":"exact_match","runtimeMatch":"exact_match","compilation":{"name":"Hook\n\u001b"},"abi":` + abi + `,
		"deployment":{"deployer":"0x00000000000000000000000000000000000000dd"},"runtimeBytecode":{"onchainBytecode":"0x6000"}}`
	notVerified = `{"match":null,"creationMatch":null,"runtimeMatch":null,"chainId":"7","address":"0x"}`
	challenge   = `<html>Just a moment...</html>`
	secret      = "secret-key"
)

type reply struct {
	status int
	body   string
}

func (r reply) serve(t *testing.T, path string) string {
	if r.status == 0 {
		return ""
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		assert.Equal(t, path+strings.ToLower(contract.Hex()), request.URL.Path)
		assert.Equal(t, strings.HasPrefix(path, "/api"), request.URL.Query().Get("apikey") == secret, "the key goes to Blockscout alone")
		w.WriteHeader(r.status)
		fmt.Fprint(w, r.body)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/"
}

func find(t *testing.T, sourcify, blockscout reply) (Answer, error) {
	p := &chain.Profile{ChainID: 7, SourcifyURL: sourcify.serve(t, "/v2/contract/7/"), BlockscoutURL: blockscout.serve(t, "/api/v2/smart-contracts/")}
	return NewFinder(p, secret).Find(t.Context(), contract, codehash)
}

func TestVerifiedAnswer(t *testing.T) {
	answer, err := find(t, reply{200, verified}, reply{})
	require.NoError(t, err)
	assert.Equal(t, Answer{
		Status: Exact, Service: "Sourcify", Name: "Hook \uFFFD", URL: "https://repo.sourcify.dev/7/" + strings.ToLower(contract.Hex()),
		Deployer: common.HexToAddress("0xdd"), Functions: []string{"set((uint8,bool)[])"},
	}, answer)
}

func TestFind(t *testing.T) {
	scouted := reply{200, `{"is_verified":true,"is_fully_verified":true,"name":"Hook","abi":null}`}
	twin := reply{200, `{"name":"LookAlike","deployed_bytecode":"0x6000"}`}
	for name, c := range map[string]struct {
		sourcify, blockscout reply
		want                 string
	}{
		"only the creation code matches":  {reply{200, `{"match":"exact_match","runtimeMatch":null}`}, reply{}, "none"},
		"only the creation code is exact": {reply{200, `{"match":"exact_match","runtimeMatch":"match"}`}, reply{}, "partial Sourcify"},
		"not verified":                    {reply{404, notVerified}, reply{}, "none"},
		"other code was verified":         {reply{200, strings.Replace(verified, "0x6000", "0x6001", 1)}, reply{}, "none"},
		"the 404 of a wrong URL":          {reply{404, `{"error":"not found"}`}, reply{}, "Sourcify answered HTTP 404"},
		"a brownout":                      {reply{503, ""}, reply{}, "Sourcify answered HTTP 503"},
		"throttled":                       {reply{429, `{"customCode":"too_many_requests"}`}, reply{}, "Sourcify answered HTTP 429"},
		"an empty object":                 {reply{200, `{}`}, reply{}, "Sourcify sent a reply that could not be read"},
		"a flood":                         {reply{200, strings.Repeat(" ", maxReplySize+1)}, reply{}, "Sourcify sent a reply that is too large"},
		"only Sourcify has it":            {reply{200, verified}, twin, "exact Sourcify"},
		"only Blockscout has it":          {reply{404, notVerified}, scouted, "exact Blockscout"},
		"Blockscout stands in":            {reply{500, ""}, scouted, "exact Blockscout"},
		"a look-alike's name":             {reply{404, notVerified}, twin, "none"},
		"Blockscout's challenge page":     {reply{404, notVerified}, reply{403, challenge}, "Blockscout answered HTTP 403"},
		"one no and one outage":           {reply{503, ""}, twin, "Sourcify answered HTTP 503"},
	} {
		answer, err := find(t, c.sourcify, c.blockscout)
		got := strings.TrimSpace(answer.Status + " " + answer.Service)
		if err != nil {
			got += err.Error()
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestKeyStaysOutOfErrors(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	_, err := NewFinder(&chain.Profile{BlockscoutURL: server.URL}, secret).Find(t.Context(), contract, codehash)
	assert.EqualError(t, err, "Blockscout could not be reached")
}

func TestOnlyRemoteServicesAreRateLimited(t *testing.T) {
	assert.Equal(t, rate.Inf, limiter("http://127.0.0.1:1").Limit())
	assert.Equal(t, rate.Inf, limiter("http://localhost/server").Limit())
	assert.EqualValues(t, requestsPerSecond, limiter("https://sourcify.invalid").Limit())
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{verified, notVerified, challenge, `{"is_verified":true,"abi":` + abi + `}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		answer, ok := parseSourcify(http.StatusServiceUnavailable, body, codehash)
		assert.False(t, ok || answer.Verified())
		first, _ := parseSourcify(http.StatusOK, body, codehash)
		second, _ := parseBlockscout(body, codehash)
		assert.NotContains(t, strings.Join(append(first.Functions, second.Functions...), ""), "\n")
	})
}
