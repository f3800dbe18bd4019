package fakechain

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"net/http"

	"github.com/ethereum/go-ethereum/common"
)

// What [AsNitro] says of every block.
const (
	ParentChainHeight = 23_000_000
	ArbOSVersion      = 51
)

// Rewrite passes each of an endpoint's results that is an object through change.
func Rewrite(endpoint http.RoundTripper, change func(result map[string]any)) http.RoundTripper {
	return rewriter{endpoint, change}
}

type rewriter struct {
	endpoint http.RoundTripper
	change   func(map[string]any)
}

func (w rewriter) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := w.endpoint.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var body any
	if err := json.NewDecoder(response.Body).Decode(&body); err != nil {
		return nil, err
	}
	replies, isBatch := body.([]any)
	if !isBatch {
		replies = []any{body}
	}
	for _, reply := range replies {
		fields, _ := reply.(map[string]any)
		if result, ok := fields["result"].(map[string]any); ok {
			w.change(result)
		}
	}
	changed, err := json.Marshal(body)
	return &http.Response{StatusCode: response.StatusCode, Request: r, Body: io.NopCloser(bytes.NewReader(changed)), ContentLength: -1}, err
}

// AsNitro is a change for [Rewrite] that gives headers the marks of Nitro's.
func AsNitro(result map[string]any) {
	if result["mixHash"] != nil {
		var mix common.Hash
		binary.BigEndian.PutUint64(mix[8:], ParentChainHeight)
		binary.BigEndian.PutUint64(mix[16:], ArbOSVersion)
		result["mixHash"], result["sendRoot"] = mix, common.Hash{}
	}
}
