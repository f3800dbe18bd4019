package server_test

import (
	"net"
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/server"
)

const public = "0.0.0.0:8080"

func TestHostAndOrigin(t *testing.T) {
	named := server.HTTPOptions{Hosts: []string{"MCP.example.com"}, Origins: []string{"https://app.example.com/"}}
	for _, c := range []struct {
		bound   string
		opts    server.HTTPOptions
		headers []string
		allowed bool
	}{
		{local, server.HTTPOptions{}, []string{"Host", "127.0.0.1:8080"}, true},
		{local, server.HTTPOptions{}, []string{"Host", "[::1]:8080"}, true},
		{local, server.HTTPOptions{}, []string{"Host", "evil.example:8080", "Origin", "http://evil.example:8080"}, false},
		{local, server.HTTPOptions{}, []string{"Host", "localhost.evil.example"}, false},
		{local, server.HTTPOptions{}, []string{"Host", "192.0.2.1"}, false},
		{local, server.HTTPOptions{}, []string{"Origin", "http://127.0.0.1:8080"}, true},
		{local, server.HTTPOptions{}, []string{"Origin", "http://localhost:3000"}, false},
		{local, server.HTTPOptions{}, []string{"Origin", "https://evil.example"}, false},
		{local, server.HTTPOptions{}, []string{"Origin", "null"}, false},
		{public, server.HTTPOptions{}, []string{"Host", "192.0.2.1:8080"}, true},
		{public, server.HTTPOptions{}, []string{"Host", "evil.example"}, false},
		{local, named, []string{"Host", "mcp.example.com", "Origin", "https://mcp.example.com"}, true},
		{local, named, []string{"Origin", "https://app.example.com"}, true},
		{local, named, []string{"Origin", "http://app.example.com"}, false},
	} {
		h := newHandler(t, c.bound, c.opts)
		want := map[bool]int{true: http.StatusOK, false: http.StatusForbidden}[c.allowed]
		assert.Equal(t, want, send(h, "POST /api/mcp", initialize, c.headers...).Code, c.headers)
		assert.Equal(t, want, send(h, "GET /api/v1/echo/a", "", c.headers...).Code, c.headers)
	}

	preflight := send(newHandler(t, local, named), "OPTIONS /api/mcp", "", "Origin", "https://app.example.com", "Access-Control-Request-Headers", "authorization")
	assert.Equal(t, http.StatusNoContent, preflight.Code)
	assert.Equal(t, "https://app.example.com", preflight.Header().Get("Access-Control-Allow-Origin"))
	assert.Equal(t, "authorization", preflight.Header().Get("Access-Control-Allow-Headers"))
}

func TestPrivateOperationsNeedTheTokenWhereStrangersCanConnect(t *testing.T) {
	proxies, err := server.ParseProxies([]string{"127.0.0.1"})
	require.NoError(t, err)
	for name, c := range map[string]struct {
		bound   string
		opts    server.HTTPOptions
		headers []string
		allowed bool
	}{
		"loopback":                    {local, server.HTTPOptions{}, nil, true},
		"loopback with a token set":   {local, server.HTTPOptions{Token: token}, nil, false},
		"loopback behind a proxy":     {local, server.HTTPOptions{Proxies: proxies}, nil, false},
		"loopback with a public name": {local, server.HTTPOptions{Hosts: []string{"mcp.example.com"}}, nil, false},
		"an undeclared proxy":         {local, server.HTTPOptions{}, []string{"X-Forwarded-For", "192.0.2.9"}, false},
		"public, no token set":        {public, server.HTTPOptions{}, []string{"Authorization", "Bearer "}, false},
		"public, local peer":          {public, server.HTTPOptions{Token: token}, []string{"Peer", "127.0.0.1:5"}, false},
		"public, wrong token":         {public, server.HTTPOptions{Token: token}, []string{"Authorization", "Bearer " + token + "x"}, false},
		"public, wrong scheme":        {public, server.HTTPOptions{Token: token}, []string{"Authorization", "Basic " + token}, false},
		"public, right token":         {public, server.HTTPOptions{Token: token}, []string{"Authorization", "bearer " + token}, true},
	} {
		h := newHandler(t, c.bound, c.opts)
		for route, body := range map[string]string{"POST /api/mcp": toolCall("spend", `{"count":77}`), "POST /api/v1/spend": `{"count":77}`} {
			w := send(h, route, body, c.headers...)
			if c.allowed {
				assert.Contains(t, w.Body.String(), "77", name)
				continue
			}
			assert.Equal(t, http.StatusUnauthorized, w.Code, name)
			assert.Contains(t, w.Header().Get("WWW-Authenticate"), "Bearer", name)
			assert.NotContains(t, w.Body.String(), "77", name)
		}
		assert.Equal(t, http.StatusOK, send(h, "GET /api/v1/echo/a", "", c.headers...).Code, name)
	}
}

func TestDefaultLimits(t *testing.T) {
	limits, err := server.ParseLimits(nil)
	require.NoError(t, err)
	assert.Equal(t, server.Limits{"endpoint": 120, "read": 120, "quote": 60, "swap": 30}, limits)
	h := newHandler(t, local, server.HTTPOptions{Limits: limits})

	for range 15 { // both transports draw on one allowance
		require.Equal(t, http.StatusOK, send(h, "POST /api/v1/spend", "{}").Code)
		require.Equal(t, http.StatusOK, send(h, "POST /api/mcp", toolCall("spend", "{}")).Code)
	}
	for route, body := range map[string]string{"POST /api/mcp": toolCall("spend", "{}"), "POST /api/v1/spend": "{}"} {
		w := send(h, route, body)
		assert.Equal(t, http.StatusTooManyRequests, w.Code)
		assert.Contains(t, w.Body.String(), "30 swap requests a minute")
		seconds, _ := strconv.Atoi(w.Header().Get("Retry-After"))
		assert.True(t, seconds >= 1 && seconds <= 60, seconds)
	}
	assert.Equal(t, http.StatusOK, send(h, "POST /api/v1/spend", "{}", "Peer", "192.0.2.200:1").Code, "another client")

	for range 120 - 16 {
		require.Equal(t, http.StatusOK, send(h, "POST /api/mcp", initialize).Code)
	}
	assert.Equal(t, http.StatusTooManyRequests, send(h, "POST /api/mcp", initialize).Code)
	assert.Equal(t, http.StatusOK, send(h, "GET /api/v1/echo/a", "").Code, "another group")
}

func TestWhoCountsAsOneClient(t *testing.T) {
	proxies, err := server.ParseProxies([]string{"10.0.0.0/8", "::1"})
	require.NoError(t, err)
	via := func(peer, forwarded string) []string { return []string{"Peer", peer, "X-Forwarded-For", forwarded} }
	for name, c := range map[string]struct {
		first, second []string
		same          bool
	}{
		"a stranger's header":        {via("192.0.2.1:1", "198.51.100.1"), via("192.0.2.1:2", "198.51.100.2"), true},
		"two clients of a proxy":     {via("10.0.0.1:1", "198.51.100.1"), via("10.0.0.1:1", "198.51.100.2"), false},
		"a claim before the proxy's": {via("10.0.0.1:1", "203.0.113.1, 198.51.100.1"), via("10.0.0.1:1", "203.0.113.2, 198.51.100.1"), true},
		"a chain of proxies":         {via("[::1]:1", "198.51.100.1:99, 10.0.0.2"), via("198.51.100.1:1", ""), true},
		"a garbled header":           {via("10.0.0.1:1", "198.51.100.1, what"), via("10.0.0.1:1", "198.51.100.2, ever"), true},
		"one IPv6 network":           {via("[2001:db8::1]:1", ""), via("[2001:db8::2]:1", ""), true},
		"two IPv6 networks":          {via("[2001:db8:0:1::1]:1", ""), via("[2001:db8:0:2::1]:1", ""), false},
	} {
		h := newHandler(t, public, server.HTTPOptions{Proxies: proxies, Limits: server.Limits{"read": 1}})
		require.Equal(t, http.StatusOK, send(h, "GET /api/v1/echo/a", "", c.first...).Code, name)
		assert.Equal(t, c.same, send(h, "GET /api/v1/echo/a", "", c.second...).Code == http.StatusTooManyRequests, name)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	registry, _ := newRegistry(t)
	for want, opts := range map[string]server.HTTPOptions{
		"at least 16 characters": {Token: "short"},
		"bare name":              {Hosts: []string{"https://mcp.example.com"}},
		"a scheme and a host":    {Origins: []string{"*"}},
	} {
		_, err := server.NewHandler(info, registry, quiet, &net.TCPAddr{}, opts)
		assert.ErrorContains(t, err, want)
	}
	for _, entry := range []string{"qoute=1", "quote", "quote=-1", "quote=1.5"} {
		_, err := server.ParseLimits([]string{entry})
		assert.ErrorContains(t, err, entry)
	}
	_, err := server.ParseProxies([]string{"proxy.example.com"})
	assert.ErrorContains(t, err, "IP address or a CIDR range")
}

func FuzzSettings(f *testing.F) {
	f.Add("quote=5")
	f.Add("10.0.0.0/8")
	f.Add("fe80::1%eth0")
	f.Fuzz(func(t *testing.T, entry string) {
		if limits, err := server.ParseLimits([]string{entry}); err == nil {
			assert.Len(t, limits, 4)
		}
		if proxies, err := server.ParseProxies([]string{entry}); err == nil {
			assert.True(t, proxies[0].IsValid())
		}
	})
}
