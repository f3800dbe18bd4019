package uniswap

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
)

// bpsUnit is 100% in basis points.
const bpsUnit = 10_000

// Encode writes a plan as a call to execute(bytes,bytes[],uint256) of Universal
// Router 2.1.1. If no pool has changed, the recipient gets exactly what the
// legs say, less the fee. The router keeps nothing, whatever the pools do.
//
// # Input
//
// ETH comes as the call's value. A token is drawn through Permit2, once and for
// at most MaxIn: by the swap itself if one payment covers the first legs, and
// otherwise by PERMIT2_TRANSFER_FROM.
//
// # Exact input
//
// Tokens are sold in the order of the plan, and every swap pays the router. The
// largest leg out of an intermediate token runs last and sells whatever is
// left, so it absorbs a move in price. Successive v4 legs share one V4_SWAP and
// pass credit rather than tokens. WRAP_ETH and UNWRAP_WETH stand wherever a leg
// needs the other form.
//
// # Exact output
//
// Each v3 path is one V3_SWAP_EXACT_OUT, and all v4 legs are one V4_SWAP that
// runs from the output back to the input. Where the router cannot do that (see
// [Plan.RunsBackward]), the early hops sell all of MaxIn as for an exact input,
// the last hops buy the exact output, and [Plan.Refund] sells the rest back.
//
// # Output
//
// A SWEEP refunds each currency that may be left, PAY_PORTION pays the fee, and
// a last SWEEP delivers the output or reverts if it is below MinOut. That also
// catches a v4 exact output filled only in part, which the router lets through.
func Encode(plan Plan, terms Terms) (Calldata, error) {
	p := &program{graph: graph{plan, terms.WETH}, terms: terms, funded: map[place]bool{}}
	if err := terms.check(); err != nil {
		return Calldata{}, fmt.Errorf("invalid terms: %w", err)
	}
	if err := p.check(); err != nil {
		return Calldata{}, fmt.Errorf("invalid plan: %w", err)
	}
	if err := p.checkAmounts(); err != nil {
		return Calldata{}, fmt.Errorf("the terms do not fit the plan: %w", err)
	}

	switch {
	case len(plan.Legs) == 0:
		p.convert()
	case plan.ExactOutput && p.reversible():
		p.backward()
	default:
		p.forward()
		p.sellBack()
	}
	p.payOut()

	arguments, err := executeLayout.Pack(p.commands.codes, p.commands.inputs, new(big.Int).SetUint64(terms.Deadline))
	if err = errors.Join(p.commands.err, err); err != nil {
		return Calldata{}, fmt.Errorf("encode the router's commands: %w", err)
	}
	call := Calldata{Data: slices.Concat(executeSelector, arguments), Value: new(big.Int), Commands: p.commands.names}
	if plan.TokenIn == ether {
		call.Value.Set(terms.MaxIn)
	}
	return call, nil
}

// AfterFee returns what is left of an output once the router has paid the fee.
func AfterFee(output *big.Int, feeBps uint16) *big.Int {
	fee := new(big.Int).Mul(output, big.NewInt(int64(feeBps)))
	return fee.Sub(output, fee.Div(fee, big.NewInt(bpsUnit)))
}

// BeforeFee returns the least output of which exactly net is left after a fee
// below 100%. It is what an exact-output plan must buy.
func BeforeFee(net *big.Int, feeBps uint16) *big.Int {
	if net.Sign() == 0 {
		return new(big.Int)
	}
	// The fee rounds down, so the least output is the first that leaves more than net-1.
	output := new(big.Int).Sub(net, big.NewInt(1))
	output.Mul(output, big.NewInt(bpsUnit)).Div(output, big.NewInt(bpsUnit-int64(feeBps)))
	return output.Add(output, big.NewInt(1))
}

func (t Terms) check() error {
	switch {
	case t.WETH == ether:
		return errors.New("the address of WETH is missing")
	case !isWallet(t.Recipient):
		return fmt.Errorf("%s cannot be the recipient", t.Recipient)
	case t.FeeBps >= bpsUnit:
		return fmt.Errorf("a fee of %d bps leaves nothing", t.FeeBps)
	case t.FeeBps > 0 && !isWallet(t.FeeRecipient):
		return fmt.Errorf("%s cannot be the fee recipient", t.FeeRecipient)
	case !isAmount(t.MaxIn) || t.MaxIn.Sign() == 0:
		return errors.New("the input must be from 1 to 2^127-1")
	case !isAmount(t.MinOut):
		return errors.New("the minimum output must be from 0 to 2^127-1")
	case t.Deadline == 0:
		return errors.New("the deadline is missing")
	}
	return nil
}

// isWallet rules out the zero address, and 1 and 2, which the router reads as
// the sender and itself.
func isWallet(a common.Address) bool { return a.Cmp(theRouter) > 0 }

func (p *program) checkAmounts() error {
	t := p.terms
	in, out := totalIn(p.outOf(p.source())), totalOut(p.into(p.sink()))
	switch {
	case len(p.Legs) == 0 && !p.ExactOutput:
		return nil
	case len(p.Legs) == 0:
		in = BeforeFee(t.MinOut, t.FeeBps)
		out = in
	}
	switch net := AfterFee(out, t.FeeBps); {
	case in.Cmp(t.MaxIn) > 0, !p.ExactOutput && in.Cmp(t.MaxIn) != 0:
		return fmt.Errorf("it sells %s, and the input is %s", in, t.MaxIn)
	case p.ExactOutput && (net.Cmp(t.MinOut) < 0 || new(big.Int).Sub(net, t.MinOut).Cmp(cmp.Or(t.Rounding, new(big.Int))) > 0):
		return fmt.Errorf("it buys exactly %s after the fee, and the minimum is %s", net, t.MinOut)
	}
	return nil
}

// convert writes a plan without legs, which only wraps or unwraps.
func (p *program) convert() {
	p.receiveInput()
	spare := new(big.Int)
	if p.ExactOutput {
		spare.Sub(p.terms.MaxIn, BeforeFee(p.terms.MinOut, p.terms.FeeBps))
	}
	switch {
	case spare.Sign() == 0:
		p.convertAll(p.TokenIn)
	case p.TokenIn == ether:
		p.wrap(spare.Sub(p.terms.MaxIn, spare))
	default: // the router can only unwrap everything
		p.convertAll(p.weth)
		p.wrap(spare)
	}
}
