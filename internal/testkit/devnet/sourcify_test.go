package devnet_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
)

func lookUp(t *testing.T, c *devnet.Chain, hook, query string) (status int, body string) {
	t.Helper()
	reply, err := http.Get(c.Profile.SourcifyURL + "/v2/contract/4663/" + strings.ToLower(c.Hooks[hook].Address.Hex()) + query)
	require.NoError(t, err)
	defer reply.Body.Close()
	data, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	return reply.StatusCode, string(data)
}

func TestSourcifyServesTheChosenFields(t *testing.T) {
	c := devnettest.Shared(t, zoo)
	status, body := lookUp(t, c, "owner-fee", "?fields=abi,compilation.name,runtimeBytecode.onchainBytecode")
	require.Equal(t, http.StatusOK, status)
	var got map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(body), &got))
	assert.JSONEq(t, `{"name":"OwnerFeeHook"}`, string(got["compilation"]))
	assert.JSONEq(t, `{"onchainBytecode":"`+hexutil.Encode(code(t, c, c.Hooks["owner-fee"].Address))+`"}`, string(got["runtimeBytecode"]))
	assert.Contains(t, string(got["abi"]), `"setFee"`)
	assert.NotContains(t, got, "sources")

	_, body = lookUp(t, c, "proxy-beacon", "?omit=abi")
	assert.Contains(t, body, `"implementations":[{"address":"`+c.Hooks["proxy-beacon"].Implementation.Hex()+`","name":"FeeHook"}]`)
	assert.NotContains(t, body, `"abi":`)

	for _, query := range []string{"?fields=all,abi", "?fields=abi&omit=sources", "?fields=nope", "?fields=proxyResolution.isProxy"} {
		status, _ := lookUp(t, c, "fee", query)
		assert.Equal(t, http.StatusBadRequest, status, query)
	}
}

func TestSourcifyKnowsExactlyTheVerifiedHooks(t *testing.T) {
	c := devnettest.Shared(t, zoo)
	for name, hook := range c.Hooks {
		status, body := lookUp(t, c, name, "")
		if hook.Verified && hook.Proxy != devnet.EIP1167 && hook.Proxy != devnet.CloneOfEIP1967 {
			assert.Equal(t, http.StatusOK, status, name)
			continue
		}
		assert.Equal(t, http.StatusNotFound, status, name)
		assert.JSONEq(t, `{"match":null,"creationMatch":null,"runtimeMatch":null,"chainId":"4663","address":"`+hook.Address.Hex()+`"}`, body)
	}
}

func TestSourcifyOutages(t *testing.T) {
	c := devnettest.Isolated(t, zoo)
	for outage, want := range map[int]string{429: "too_many_requests", 500: "internal_error", 503: "<html>"} {
		c.Sourcify.SetOutage(outage)
		status, body := lookUp(t, c, "fee", "")
		assert.Equal(t, outage, status)
		assert.Contains(t, body, want)
	}
}
