package payments_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/payments"
	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/testkit/standin"
)

const (
	alice     = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed"
	bob       = "0xfB6916095ca1df60bB79Ce92cE3Ea74c37c5d359"
	mallory   = "0xdbF03B407c01E7cD3CBea99509d93f8DDDC8C6FB"
	solWallet = "mvines9iiHiQTysrwkJjGf2gb9Ex9jXJX8ns3qwf2kN"
	btcWallet = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"
	tonWallet = "EQCxE6mUtQJKFnGfaROTKOt1lZbDiiX1kCixRv7Nw2Id_sDs"
)

type world struct {
	*payments.Service
	*standin.Providers
	t      *testing.T
	ledger *ledger.Ledger
}

type option func(*testing.T, *payments.Config)

func start(t *testing.T, options ...option) world {
	p := standin.Start(t)
	c := payments.Config{
		Relay:          provider.Endpoint{URL: p.URL + "/relay", Key: standin.RelayKey},
		Near:           provider.Endpoint{URL: p.URL + "/near", Key: standin.NearToken},
		Exolix:         provider.Endpoint{URL: p.URL + "/exolix", Key: standin.ExolixKey},
		ChangeNOW:      provider.Endpoint{URL: p.URL + "/changenow", Key: standin.ChangeNOWKey},
		NearSigningKey: p.SigningKey(), PublicURL: "https://pay.example", Timeout: time.Minute,
	}
	for _, apply := range options {
		apply(t, &c)
	}
	s, err := payments.New(c)
	require.NoError(t, err)
	return world{s, p, t, c.Ledger}
}

func keyless(_ *testing.T, c *payments.Config) { c.Relay.Key, c.Near.Key, c.Exolix.Key = "", "", "" }

// impatient is for tests that wait for a timeout. It still leaves a loaded machine time to answer.
func impatient(_ *testing.T, c *payments.Config) { c.Timeout = 3 * time.Second }

func limited(section string) option {
	return func(t *testing.T, c *payments.Config) {
		var err error
		const trading = `"perTradeUsd": 1, "dailyUsd": 1, "allowlist": [], "maxSlippageBps": 1, "maxPriceImpactPct": 1`
		c.Policy, err = policy.Parse([]byte(`{`+trading+`, "payments": `+section+`}`), chain.Robinhood())
		require.NoError(t, err)
		c.Ledger, err = ledger.Open(filepath.Join(t.TempDir(), "ledger.sqlite"))
		require.NoError(t, err)
	}
}

// funding is 100 USDC on Base into USDG on Robinhood Chain.
func funding() payments.Swap {
	return payments.Swap{FromChain: "base", FromToken: standin.BaseUSDC, ToChain: "robinhood", ToToken: standin.RobinhoodUSDG, Amount: "100"}
}

// order is a creation that any of the providers can fill.
func order(name string) payments.CreateInput {
	return payments.CreateInput{
		Swap:     payments.Swap{FromChain: "base", FromToken: standin.BaseUSDC, ToChain: "arbitrum", Amount: "100"},
		Provider: name, Recipient: bob, RefundTo: alice, MinAmountOut: "0.047",
	}
}

func (w world) quote(swap payments.Swap) (payments.Quote, error) {
	return w.Quote(w.t.Context(), payments.QuoteInput{Swap: swap})
}

func (w world) create(in payments.CreateInput) payments.Deposit {
	w.t.Helper()
	d, err := w.Create(w.t.Context(), in)
	require.NoError(w.t, err)
	return d
}

func (w world) status(d payments.Deposit) payments.Status {
	w.t.Helper()
	s, err := w.Status(w.t.Context(), payments.StatusInput{Provider: d.Provider, ID: d.ID})
	require.NoError(w.t, err)
	return s
}

// reply replaces every reply below a path.
func (w world) reply(path string, status int, body any) {
	w.Edit(func(e *standin.Exchange) {
		if strings.HasPrefix(e.Path, path) {
			e.Status, e.Reply = status, body
		}
	})
}

// tamper changes one field of the real orders below a path. NEAR signs the result.
func (w world) tamper(path, field string, value any) {
	w.Edit(func(e *standin.Exchange) {
		if e.Opens() && strings.HasPrefix(e.Path, path) {
			standin.Set(e.Reply, field, value)
			if path == "/near" {
				w.Sign(e.Reply)
			}
		}
	})
}

func (w world) orders() (opened []standin.Exchange) {
	for _, e := range w.Traffic() {
		if e.Opens() {
			opened = append(opened, e)
		}
	}
	return opened
}

func (w world) calls(path string) (n int) {
	for _, e := range w.Traffic() {
		if strings.HasPrefix(e.Path, path) {
			n++
		}
	}
	return n
}

func (w world) spent() float64 {
	used := w.ledger.Usage(w.t.Context(), ledger.KindPayment, 0)
	require.NoError(w.t, used.Err)
	return used.Spent.Float()
}

func requireCode(t *testing.T, err error, code, words string) payments.Error {
	t.Helper()
	var e *payments.Error
	require.ErrorAs(t, err, &e)
	require.Equal(t, code, e.Code, e.Message)
	require.Contains(t, e.Message, words)
	return *e
}
