package payments_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/payments"
	"github.com/hookline/hookline/internal/testkit/devnet/toolchain"
	"github.com/hookline/hookline/internal/testkit/standin"
)

// exercise makes every kind of request that Relay and NEAR Intents ever get.
func exercise(w world) {
	_, err := w.SearchTokens(w.t.Context(), payments.TokensInput{Chain: "base", Query: "usd"})
	require.NoError(w.t, err)
	_, err = w.quote(payments.Swap{FromChain: "solana", ToChain: "robinhood", ToToken: standin.Stock, AmountOut: "1"})
	require.NoError(w.t, err)
	_, err = w.quote(payments.Swap{FromChain: "solana", ToChain: "bitcoin", AmountOut: "0.000001"})
	require.Error(w.t, err)
	w.tamper("/near", "quote.depositMemo", `<a&b> "é"`) // characters that JSON encoders treat differently
	for _, name := range []string{"relay", "near"} {
		in := order(name)
		short := w.create(in)
		in.Amount, in.AmountOut, in.MaxAmountIn = "", "0.05", "200"
		full := w.create(in)
		w.status(short)
		w.Deposit(short.DepositAddress, "1")
		w.Deposit(full.DepositAddress, full.AmountInRaw)
		w.status(short)
		w.Expire()
		w.status(short)
		w.status(full)
	}
}

func TestTrafficMatchesThePublishedTypes(t *testing.T) {
	modules, err := toolchain.Install(t.Context(), toolchain.Payments)
	require.NoError(t, err)
	keyed, open := start(t), start(t, keyless)
	exercise(keyed)
	exercise(open)
	traffic := slices.Concat(keyed.Traffic(), open.Traffic())
	good := len(traffic)

	// Each of these has one fault, to show that the check can fail.
	faulty := func(path string, change func(*standin.Exchange)) {
		raw, err := json.Marshal(traffic[slices.IndexFunc(traffic, func(e standin.Exchange) bool { return e.Path == path && e.Status < 300 })])
		require.NoError(t, err)
		var e standin.Exchange
		require.NoError(t, json.Unmarshal(raw, &e))
		change(&e)
		traffic = append(traffic, e)
	}
	faulty("/relay/quote/v3", func(e *standin.Exchange) { e.Body["slippageTolerance"] = 100 })
	faulty("/relay/quote/v2", func(e *standin.Exchange) { e.Body["source"] = "x" })
	faulty("/relay/quote/v2", func(e *standin.Exchange) { standin.Set(e.Reply, "details.currencyOut.minAmount", "1") })
	faulty("/near/v0/status", func(e *standin.Exchange) { standin.Set(e.Reply, "status", "DONE") })
	faulty("/near/v0/quote", func(e *standin.Exchange) { standin.Set(e.Reply, "quote.amountIn", 1) })

	input, err := json.Marshal(map[string]any{
		"modules": modules, "signingKey": keyed.SigningKey(), "traffic": traffic,
		"demands": []string{v2(solanaMainnet, "eip155:8453"), v1("base", "1000"), v2("base")},
	})
	require.NoError(t, err)
	node := exec.CommandContext(t.Context(), "node", "testdata/published.cjs")
	node.Stdin, node.Stderr = bytes.NewReader(input), os.Stderr
	output, err := node.Output()
	require.NoError(t, err)
	var found struct {
		TypeErrors []struct {
			Exchange int
			Message  string
		}
		Signatures, Demands []bool
		Header              string
	}
	require.NoError(t, json.Unmarshal(output, &found))

	var caught []int
	for _, e := range found.TypeErrors {
		assert.GreaterOrEqual(t, e.Exchange, good, e.Message)
		caught = append(caught, e.Exchange-good)
	}
	assert.Equal(t, []int{0, 1, 2, 3, 4}, caught)
	assert.Equal(t, append(slices.Repeat([]bool{true}, 8), false), found.Signatures, "NEAR's SDK accepts what we accept, and not the altered quote")
	assert.Equal(t, []bool{true, true, false}, found.Demands)
	t.Logf("%d exchanges checked", good)

	funding, err := keyed.Fund(t.Context(), payments.FundInput{Header: found.Header, Wallet: alice, FromChain: "solana"})
	require.NoError(t, err)
	assert.Equal(t, "5", funding.Requirement.Amount)

	key := regexp.MustCompile(`ed25519:\w{43,44}"`)
	sdk, err := os.ReadFile(filepath.Join(modules, "@defuse-protocol/one-click-sdk-typescript/dist/index.js"))
	require.NoError(t, err)
	ours, err := os.ReadFile("near/signature.go")
	require.NoError(t, err)
	require.NotEmpty(t, key.Find(ours))
	assert.Equal(t, string(key.Find(sdk)), string(key.Find(ours)), "the signing key is the published one")
}
