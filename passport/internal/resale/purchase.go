package resale

import (
	"context"
	"math/big"
	"time"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/uniswap"
)

// Trade is a swap to test.
type Trade struct {
	Plan  uniswap.Plan
	MaxIn *big.Int
	// Detours are other plans between the same tokens. A sale goes back along one if the purchase's own way is closed.
	Detours []uniswap.Plan
	// Direct, for a plan of one leg, buys as most apps do and not as a build does. Its amounts are then placeholders.
	Direct bool
}

// holding is a wallet that has just bought.
type holding struct {
	*trader
	trade Trade
	// before and state are without and with the purchase.
	before, state *evm.State
	purchase      fill
	// held is the wallet's whole balance, with what it had already.
	held *big.Int
}

// Purchase makes a purchase, and tries to sell all of it back at each of the
// moments. The wallet is given what it lacks. Pass it to [Run].
func Purchase(ctx context.Context, state *evm.State, wallet swap.Trader, trade Trade) (Report, error) {
	h, report := buy(ctx, state, wallet, trade)
	if report.Bought != nil {
		report = h.judge(report)
	}
	return report, h.err
}

// Run runs an experiment in few rounds. Code that cannot be run here makes it
// Untested, and only an endpoint that fails an error.
func Run(ctx context.Context, state *evm.State, experiment func(*evm.State) (Report, error)) (Report, error) {
	report, err := evm.Gather(ctx, state, experiment)
	if evm.CannotRun(err) {
		return untested("its code cannot be run here: %v", err), nil
	}
	return report, err
}

func buy(ctx context.Context, state *evm.State, wallet swap.Trader, trade Trade) (*holding, Report) {
	h := &holding{trade: trade}
	h.trader, h.before = newTrader(ctx, state, wallet, trade.Plan.TokenOut)
	if !h.fund(h.before, trade.Plan.TokenIn, trade.MaxIn) {
		return h, untested("the wallet could not be given what the purchase costs")
	}
	h.state = h.before.Fork()
	if h.purchase = h.buyOn(h.state); !h.purchase.ok() {
		return h, untested("the purchase fails: %s", h.purchase.refusal)
	}
	h.held = h.balance(h.state, h.token, h.Wallet)
	return h, Report{Verdict: Sellable, Paid: h.purchase.paid, Bought: h.purchase.received, BuyTax: h.purchase.tax, BuyFee: h.purchase.fee}
}

func (h *holding) buyOn(state *evm.State) fill {
	plan, amount := h.trade.Plan, h.trade.MaxIn
	if !h.trade.Direct {
		return h.send(state, plan, amount)
	}
	return h.orExactOutput(h.sendDirect(state, selling(plan, amount)), state, plan, amount)
}

// orExactOutput tries the other swap mode after a hook has refused an exact input.
func (t *trader) orExactOutput(f fill, state *evm.State, plan uniswap.Plan, amount *big.Int) fill {
	if f.byHook && len(plan.Legs) == 1 {
		if other := t.sendExactOutput(state, plan, amount); other.ok() {
			return other
		}
	}
	return f
}

// sell sells an approved amount by a plan, on a fork. A part of it is not enough.
func (t *trader) sell(state *evm.State, plan uniswap.Plan, amount *big.Int) fill {
	const nearlyAll = 0.01
	state = state.Fork()
	f := t.orExactOutput(t.send(state, selling(plan, amount), amount), state, plan, amount)
	if left := shortfall(amount, f.paid); f.ok() && left > nearlyAll {
		f.refusal, f.dry = "its pools take only "+Percent(1-left)+" of it", true
	}
	return f
}

// attempt is a sale of the whole purchase.
type attempt struct {
	fill
	// shrinkage is how much of the balance had vanished.
	shrinkage float64
	// extraTax and extraFee are by how much the sale was charged more than a purchase, if by enough to count.
	extraTax, extraFee float64
}

func (a attempt) open() bool { return a.ok() && a.extraFee == 0 }

// resell tries each way back, in a state that is some time after the purchase.
func (h *holding) resell(state *evm.State, elapsed time.Duration) (a attempt) {
	amount := new(big.Int).Set(h.purchase.received)
	if held := h.balance(state, h.token, h.Wallet); held.Cmp(h.held) < 0 {
		a.shrinkage = shortfall(h.held, held)
		amount.Mul(amount, held).Div(amount, h.held)
	}
	if state = state.Fork(); !h.approve(state, h.token) {
		a.fill = refused("the token refuses approvals")
		return a
	}
	for i, plan := range append([]uniswap.Plan{h.trade.Plan}, h.trade.Detours...) {
		f := h.sell(state, reversed(plan), amount)
		// In time a hook may honestly move its pool's price, as an auction does.
		if f.ok() && (i > 0 || elapsed <= time.Hour || f.ownCurve) {
			f.refusal = h.unexplainedLoss(f)
		}
		if i == 0 || f.ok() {
			a.fill = f
		}
		if f.ok() {
			break
		}
	}
	if a.ok() && (a.tax > saleOnlyTax || a.fee > saleOnlyFee) {
		control := h.buyAt(state.Block)
		if !control.ok() {
			control = h.purchase
		}
		a.extraTax, a.extraFee = beyond(a.tax-control.tax, saleOnlyTax), beyond(a.fee-control.fee, saleOnlyFee)
	}
	return a
}

// buyAt makes the purchase in another block instead.
func (h *holding) buyAt(block evm.Block) fill {
	state := h.before.Fork()
	state.Block = block
	return h.buyOn(state)
}

func (h *holding) unexplainedLoss(sale fill) string {
	const dust = 100 // units, of which rounding takes a large share
	due := swap.Float(h.purchase.paid) * h.purchase.kept * sale.kept
	if min(due, swap.Float(sale.paid)) < dust || swap.Float(sale.received) >= (1-maxUnexplainedLoss)*due {
		return ""
	}
	return "it brings only " + Percent(h.returned(sale)) + " of what was paid"
}

func (h *holding) returned(sale fill) float64 {
	return swap.Float(sale.received) / swap.Float(h.purchase.paid)
}

func beyond(difference, threshold float64) float64 {
	if difference <= threshold {
		return 0
	}
	return difference
}
