package routing_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/routing"
)

// batchSpy reports the methods of each batch, in the order in which a node runs them.
type batchSpy struct {
	http.RoundTripper
	batches chan []string
}

func (s batchSpy) RoundTrip(r *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	var calls []struct{ Method string }
	if json.Unmarshal(body, &calls) == nil {
		var methods []string
		for _, call := range calls {
			methods = append(methods, call.Method)
		}
		s.batches <- methods
	}
	return s.RoundTripper.RoundTrip(r)
}

// A price read after the survey may lie below the base fee of the survey's block,
// and the node would then refuse every sample.
func TestGasPriceIsReadBeforeTheSurveyRuns(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	spy := batchSpy{m.proxy, make(chan []string, 100)}
	router := routing.New(fakechain.Connect(m.Profile, chain.Options{}, spy), m.Profile, m)
	_, err := router.Quote(t.Context(), m.sell("ETH", "USDG", 100))
	require.NoError(t, err)

	var batches [][]string
	for len(spy.batches) > 0 {
		batches = append(batches, <-spy.batches)
	}
	assert.Contains(t, batches, []string{"eth_gasPrice", "eth_call"})
}
