package payments

import (
	"context"
	"fmt"
	"math/big"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/policy"
)

// ruleUnpriced refuses a payment of unknown size that no cap is there to refuse.
const ruleUnpriced = "USD value"

// spend is a payment's entry in the ledger. Without a payments policy it records nothing.
type spend struct {
	policy  *policy.Policy
	ledger  *ledger.Ledger
	request provider.Request

	amountIn *big.Int
	usd      float64
	receipt  ledger.Receipt
}

// reserve judges a payment and records it, before any order exists.
func (s *Service) reserve(ctx context.Context, r provider.Request, route Route) (*spend, error) {
	sp := &spend{ledger: s.ledger, request: r}
	if s.policy == nil {
		return sp, nil
	}
	current := s.policy.Current()
	if current.Payments == nil { // no limits, but a pause holds
		return sp, policy.Refuse(current.CheckPayment(policy.Payment{}, s.ledger.Usage(ctx, ledger.KindPayment, 0)))
	}
	sp.policy = current
	return sp, sp.commit(ctx, route, sp.value(route))
}

// value is the highest estimate of either side, so that no one low figure slips a
// payment under a cap. It is zero, for unpriced, if the input has no price.
func (sp *spend) value(route Route) float64 {
	q, r := route.quote, sp.request
	if q.InUSD == 0 {
		return 0
	}
	return max(q.InUSD, q.OutUSD, r.From.Worth(q.AmountIn), r.To.Worth(q.AmountOut))
}

func (sp *spend) commit(ctx context.Context, route Route, usd float64) (err error) {
	r := sp.request
	entry := ledger.Entry{
		Kind: ledger.KindPayment, USD: policy.SpendUSD(usd), Policy: sp.policy.Name, Wallet: r.RefundTo,
		Summary: fmt.Sprintf("%s %q on %s to %s on %s by %s", route.AmountIn, r.From.Symbol, r.From.Network.Key, r.Recipient, r.To.Network.Key, route.Provider),
	}
	payment := policy.Payment{ToChain: r.To.Network.Key, Recipient: r.Recipient, FromChain: r.From.Network.Key, RefundTo: r.RefundTo}
	if usd > 0 {
		payment.Size = &entry.USD
	}
	sp.amountIn, sp.usd = route.quote.AmountIn, usd
	sp.receipt, err = sp.ledger.Commit(ctx, entry, func(used policy.Usage) []policy.Rule {
		rules := sp.policy.CheckPayment(payment, used)
		if payment.Size == nil && policy.Refuse(rules) == nil {
			rules = append(rules, policy.Verdict(ruleUnpriced, false, "the payment has no USD value, so it cannot be recorded"))
		}
		return rules
	})
	return err
}

// cover judges the payment again if the order came out larger than its preview.
func (sp *spend) cover(ctx context.Context, order Route) error {
	if sp.policy == nil {
		return nil
	}
	growth, _ := new(big.Rat).SetFrac(order.quote.AmountIn, sp.amountIn).Float64()
	usd := max(sp.value(order), sp.usd*growth)
	if usd <= sp.usd {
		return nil
	}
	if err := sp.ledger.Release(ctx, sp.receipt.ID, "the order is larger than its preview"); err != nil {
		return fmt.Errorf("record the order's final size: %w", err)
	}
	return sp.commit(ctx, order, usd)
}

// release gives the spend back because of cause, and returns cause. If the ledger
// fails, the spend stays counted, which errs on the safe side.
func (sp *spend) release(ctx context.Context, cause error) error {
	if sp.policy != nil {
		_ = sp.ledger.Release(context.WithoutCancel(ctx), sp.receipt.ID, cause.Error())
	}
	return cause
}

// failed words a failed order. Only a clear refusal gives the spend back.
func (sp *spend) failed(ctx context.Context, f Failure, unclear bool) error {
	e := allFailed(f)
	if !unclear {
		return sp.release(ctx, e)
	}
	e.Code = CodeUnclear
	e.Message += ". An order may or may not exist, and it was not tried again. There is no deposit address, so send nothing. Ask the user before making a new order"
	if sp.policy != nil {
		e.Message += ": this attempt still counts against the daily cap"
	}
	return e
}
