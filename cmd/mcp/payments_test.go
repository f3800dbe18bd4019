package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/app/mcpcmd"
	"github.com/hookline/hookline/internal/testkit/paymentstest"
	"github.com/hookline/hookline/internal/testkit/standin"
)

func TestPaymentsCheckOnlyQuotes(t *testing.T) {
	_, providers := paymentstest.Start(t)
	check := func(flags ...string) (string, error) {
		var out strings.Builder
		root := mcpcmd.New()
		root.SetArgs(append([]string{"payments", "check"}, flags...))
		root.SetOut(&out)
		root.SetErr(&out)
		err := root.ExecuteContext(t.Context())
		return out.String(), err
	}

	out, err := check()
	require.NoError(t, err, out)
	assert.Equal(t, 8, strings.Count(out, " ok "), out)
	assert.Contains(t, out, "0.1 ETH on base for 0.0999 ETH on robinhood")

	providers.Edit(func(e *standin.Exchange) {
		if e.Path == "/near/v0/quote" {
			standin.Set(e.Reply, "signature", "")
		}
	})
	out, err = check("--json")
	require.Error(t, err)
	assert.Contains(t, out, `{"provider":"near","step":"exact input","ok":false,"detail":"near: the quote does not bear`)

	for _, e := range providers.Traffic() {
		assert.False(t, e.Opens(), e.Path)
	}
}
