package devnet

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"

	"github.com/ethereum/go-ethereum/common/hexutil"
)

// front is the chain's public endpoint. Anvil gives a call any gas that it asks for,
// so without this a call that is too heavy for mainnet would pass here.
type front struct {
	*httptest.Server
	nodeURL string
	client  http.Client
}

func startFront(nodeURL string) *front {
	f := &front{nodeURL: nodeURL, client: http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 32}}}
	f.Server = httptest.NewServer(http.HandlerFunc(f.forward))
	return f
}

func (f *front) stop() {
	f.CloseClientConnections()
	f.Close()
	f.client.CloseIdleConnections()
}

func (f *front) forward(w http.ResponseWriter, r *http.Request) {
	reply, err := f.ask(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer reply.Body.Close()
	w.Header().Set("Content-Type", reply.Header.Get("Content-Type"))
	w.WriteHeader(reply.StatusCode)
	_, _ = io.Copy(w, reply.Body) // a client that is still there sees the body cut short
}

func (f *front) ask(r *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(r.Context(), r.Method, f.nodeURL, bytes.NewReader(capGas(body)))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", r.Header.Get("Content-Type"))
	return f.client.Do(request)
}

var gasField = regexp.MustCompile(`"gas"\s*:\s*"0x([0-9a-fA-F]+)"`)

// capGas lowers each gas field to CallGas without a word, as geth does.
func capGas(body []byte) []byte {
	return gasField.ReplaceAllFunc(body, func(field []byte) []byte {
		if gas, err := strconv.ParseUint(string(gasField.FindSubmatch(field)[1]), 16, 64); err != nil || gas <= CallGas {
			return field
		}
		return []byte(`"gas":"` + hexutil.EncodeUint64(CallGas) + `"`)
	})
}
