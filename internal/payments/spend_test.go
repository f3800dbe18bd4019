package payments_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/payments"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/testkit/standin"
)

func (w world) refusedBy(in payments.CreateInput) []string {
	w.t.Helper()
	_, err := w.Create(w.t.Context(), in)
	var refusal *policy.Refusal
	require.ErrorAs(w.t, err, &refusal)
	return refusal.RefusedBy
}

func TestPolicyRefusesBeforeAnyOrder(t *testing.T) {
	w := start(t, limited(fmt.Sprintf(`{"recipients": [{"address": %q}, {"address": %q}], "perPaymentUsd": 100, "dailyUsd": 250}`, alice, bob)))
	stranger, refund, large := order("near"), order("relay"), order("xmr")
	stranger.Recipient, refund.RefundTo, large.Amount = mallory, mallory, "100.000001"
	assert.Equal(t, []string{policy.RuleRecipient}, w.refusedBy(stranger))
	assert.Equal(t, []string{policy.RuleRefund}, w.refusedBy(refund))
	assert.Equal(t, []string{policy.RulePerPayment}, w.refusedBy(large))
	assert.Empty(t, w.orders())

	assert.Len(t, w.create(order("relay")).Rules, 4)
	assert.Equal(t, 100.0, w.spent())
}

func TestAPauseStopsPaymentsThatHaveNoLimits(t *testing.T) {
	w := start(t, limited(`null`))
	require.NoError(t, w.ledger.Pause(t.Context()))
	assert.Equal(t, []string{policy.RulePaused}, w.refusedBy(order("relay")))
	assert.Empty(t, w.orders())
}

func TestConcurrentPaymentsShareTheDailyCap(t *testing.T) {
	w := start(t, limited(`{"dailyUsd": 350}`))
	var created atomic.Int32
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if _, err := w.Create(t.Context(), order("near")); err == nil {
				created.Add(1)
			}
		})
	}
	all.Wait()
	assert.EqualValues(t, 3, created.Load())
	assert.Len(t, w.orders(), 3)
}

func TestAnUnpricedPaymentIsRefused(t *testing.T) {
	for _, section := range []string{`{"dailyUsd": 1000}`, fmt.Sprintf(`{"recipients": [{"address": %q}, {"address": %q}]}`, alice, bob)} {
		w := start(t, limited(section))
		w.Edit(func(e *standin.Exchange) {
			switch e.Path {
			case "/near/v0/tokens":
				e.Reply = "[]"
			case "/relay/quote/v3":
				standin.Set(e.Reply, "details.currencyIn.amountUsd", nil)
			}
		})
		assert.Len(t, w.refusedBy(order("relay")), 1)
	}
}

func TestAnOrderLargerThanItsPreviewIsJudgedAgain(t *testing.T) {
	w := start(t, limited(`{"perPaymentUsd": 110, "dailyUsd": 1000}`))
	in := order("relay")
	in.Amount, in.AmountOut, in.MaxAmountIn = "", "0.05", "200"
	w.tamper("/relay", "details.currencyIn.amount", "120000000")
	assert.Equal(t, []string{policy.RulePerPayment}, w.refusedBy(in))
	assert.Zero(t, w.spent())

	w.tamper("/relay", "details.currencyIn.amount", "105000000")
	w.create(in)
	assert.InDelta(t, 105, w.spent(), 0.001)
}

func TestAFailedOrderIsNeverRetriedAndKeepsItsSpendIfUnclear(t *testing.T) {
	faults := []struct {
		status int
		code   string
		spent  float64
	}{
		{400, "no_route", 0}, {429, "provider_rate_limited", 0},
		{500, "outcome_unknown", 100}, {307, "outcome_unknown", 100}, {200, "outcome_unknown", 100},
	}
	for _, name := range []string{"relay", "near", "xmr"} {
		for _, fault := range faults {
			t.Run(fmt.Sprint(name, fault.status), func(t *testing.T) {
				w := start(t, limited(`{"dailyUsd": 1000}`))
				w.Edit(func(e *standin.Exchange) {
					if e.Opens() {
						e.Status, e.Reply = fault.status, "<html>"
					}
				})
				_, err := w.Create(t.Context(), order(name))
				requireCode(t, err, fault.code, name)
				assert.Len(t, w.orders(), 1)
				assert.Equal(t, fault.spent, w.spent())
			})
		}
	}
}

func TestAnOrderThatTimesOutKeepsItsSpend(t *testing.T) {
	t.Parallel()
	w := start(t, impatient, limited(`{"dailyUsd": 1000}`))
	w.Hang(standin.Exchange.Opens)
	_, err := w.Create(t.Context(), order("near"))
	requireCode(t, err, "outcome_unknown", "still counts against the daily cap")
	assert.Len(t, w.orders(), 1)
	assert.Equal(t, 100.0, w.spent())
}

func TestAWithheldOrderGivesItsSpendBack(t *testing.T) {
	w := start(t, limited(`{"dailyUsd": 1000}`))
	w.tamper("/relay", "details.currencyOut.minimumAmount", "1")
	_, err := w.Create(t.Context(), order("relay"))
	requireCode(t, err, "price_moved", "minAmountOut")
	assert.Zero(t, w.spent())
}

func TestALowDollarFigureDoesNotSlipUnderTheCap(t *testing.T) {
	w := start(t, limited(`{"perPaymentUsd": 50}`))
	w.Edit(func(e *standin.Exchange) {
		if e.Path == "/relay/quote/v3" {
			standin.Set(e.Reply, "details.currencyIn.amountUsd", "0.01")
			standin.Set(e.Reply, "details.currencyOut.amountUsd", "0.01")
		}
	})
	assert.Equal(t, []string{policy.RulePerPayment}, w.refusedBy(order("relay")))
}
