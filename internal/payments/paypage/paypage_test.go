package paypage_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/skip2/go-qrcode"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/payments/paypage"
	"github.com/hookline/hookline/internal/testkit/paymentstest"
	"github.com/hookline/hookline/internal/testkit/standin"
)

const payee = "0xfB6916095ca1df60bB79Ce92cE3Ea74c37c5d359"

func visit(t *testing.T, query string, edit func(*standin.Exchange)) (*httptest.ResponseRecorder, string) {
	service, providers := paymentstest.Start(t)
	providers.Edit(edit)
	w := httptest.NewRecorder()
	paypage.Handler(service).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/pay?"+query, nil))
	return w, w.Body.String()
}

func between(t *testing.T, page, pattern string) string {
	m := regexp.MustCompile("(?s)" + pattern).FindStringSubmatch(page)
	require.NotNil(t, m, pattern)
	return m[1]
}

func TestThePageShowsTheRequestAndItsCode(t *testing.T) {
	w, page := visit(t, "chain=base&token="+standin.BaseUSDC+"&amount=12.5&recipient="+payee+"&symbol=FAKE&decimals=18", nil)
	require.Equal(t, http.StatusOK, w.Code)
	assert.Contains(t, page, "12.5 <bdi>USDC</bdi>")
	uri := "ethereum:" + standin.BaseUSDC + "@8453/transfer?address=" + payee + "&uint256=12500000"
	assert.Equal(t, uri, html.UnescapeString(between(t, page, `href="(.*?)"`)))

	code, err := qrcode.New(uri, qrcode.Medium)
	require.NoError(t, err)
	path := between(t, page, `<path d="(.*?)"`)
	for y, row := range code.Bitmap() {
		for x, dark := range row {
			require.Equal(t, dark, strings.Contains(path, fmt.Sprintf("M%d %dh", x, y)))
		}
	}

	sum := sha256.Sum256([]byte(between(t, page, `<style>(.*?)</style>`)))
	assert.Contains(t, w.Header().Get("Content-Security-Policy"), "default-src 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(sum[:]))
	assert.NotContains(t, page, "http")
}

func TestStrangersTextIsSanitized(t *testing.T) {
	const markup = `"><script>x</script>`
	escaped := url.QueryEscape(markup + "\u202e")
	for _, query := range []string{
		"chain=base&token=" + standin.Impostor + "&recipient=" + payee + "&label=" + escaped,
		"chain=solana&recipient=mvines9iiHiQTysrwkJjGf2gb9Ex9jXJX8ns3qwf2kN&memo=" + escaped + "&message=" + escaped,
		"chain=" + escaped + "&recipient=x",
	} {
		_, page := visit(t, query, func(e *standin.Exchange) {
			if e.Path == "/relay/currencies/v2" {
				standin.Set(e.Reply, "symbol", markup)
			}
		})
		assert.Contains(t, page, "&lt;script&gt;")
		assert.NotContains(t, page, "<script")
		assert.NotContains(t, page, "\u202e")
	}
}

func TestABrokenLinkOffersNothingToPay(t *testing.T) {
	for _, query := range []string{"", "chain=base&recipient=" + payee[:40], "chain=base&amount=-1&recipient=" + payee, "chain=base&recipient=javascript:x"} {
		w, page := visit(t, query, nil)
		assert.Equal(t, http.StatusBadRequest, w.Code)
		assert.NotContains(t, page, "<svg")
		assert.NotContains(t, page, "href")
	}
}

func TestThePageWhileProvidersAreDown(t *testing.T) {
	usdg := chain.Robinhood().Contracts.USDG.Address.Hex()
	for name, fail := range map[string]func(*standin.Providers){
		"failing": func(p *standin.Providers) { p.Edit(func(e *standin.Exchange) { e.Status = http.StatusForbidden }) },
		"silent":  func(p *standin.Providers) { p.Hang(func(standin.Exchange) bool { return true }) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("HOOKLINE_PROVIDER_TIMEOUT", "1h") // which the page does not wait for
			service, providers := paymentstest.Start(t)
			fail(providers)
			get := func(query string) (int, string) {
				w := httptest.NewRecorder()
				paypage.Handler(service).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/pay?amount=1250.5&recipient="+payee+"&"+query, nil))
				assert.NotRegexp(t, "Relay|NEAR|HTTP|new link", w.Body.String())
				return w.Code, w.Body.String()
			}
			status, page := get("chain=robinhood&token=" + usdg)
			assert.Equal(t, http.StatusOK, status)
			assert.Contains(t, page, "1250.5 <bdi>USDG</bdi>")
			assert.Contains(t, page, "uint256=1250500000")

			for _, query := range []string{"chain=base&token=" + standin.BaseUSDC, "chain=zora"} {
				status, page = get(query)
				assert.Equal(t, http.StatusServiceUnavailable, status)
				assert.Contains(t, page, "try again shortly")
				assert.NotRegexp(t, "<svg|href", page)
			}
		})
	}
}

func TestNoCodeGoesWithoutItsAmount(t *testing.T) {
	w, page := visit(t, "chain=base&token="+standin.Stock+"&amount=5&recipient="+payee, nil)
	assert.Equal(t, http.StatusOK, w.Code)
	assert.NotRegexp(t, "<svg|href", page)
}
