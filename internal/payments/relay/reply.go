package relay

import (
	"cmp"
	"encoding/json"
	"math/big"
	"strings"

	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/text"
)

// quoteReply holds the fields of both /quote/v2 and /quote/v3.
type quoteReply struct {
	RequestID string
	Steps     []struct {
		RequestID      string
		DepositAddress depositAddress
	}
	Fees struct {
		Gas, Relayer, RelayerGas, RelayerService, App money // v2, and App in both
		Execution, Swap, Platform                     money // v3
		Currency                                      currency
	}
	OriginGas money // v3
	Details   struct {
		Recipient               string
		CurrencyIn, CurrencyOut money
		SwapImpact              money
		TimeEstimate            float64
	}
}

type money struct {
	Currency                               currency
	Amount, AmountFormatted, MinimumAmount string
	AmountUSD                              string
	USD                                    string // negative for a cost
}

// depositAddress is a string in v2 and an object in v3.
type depositAddress struct {
	Address, Type string
}

// UnmarshalJSON reads either form.
func (d *depositAddress) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &d.Address) == nil {
		return nil
	}
	type object depositAddress
	return json.Unmarshal(data, (*object)(d))
}

func (m money) is(asset provider.Asset, id string) bool {
	c := m.Currency
	return c.ChainID == asset.Network.Relay && asset.Network.Format.Same(c.Address, id) &&
		(c.Decimals == nil || *c.Decimals == int(asset.Decimals))
}

// floor is the least that arrives. Where Relay does not state it, it follows from the request.
func (m money) floor(asked provider.Request) *big.Int {
	if m.MinimumAmount != "" {
		return provider.Integer(m.MinimumAmount)
	}
	amount := provider.Integer(m.Amount)
	if amount == nil || asked.ExactOutput {
		return amount
	}
	return provider.Scale(amount, int64(10_000-asked.SlippageBps))
}

func (r quoteReply) quote(asked provider.Request) provider.Quote {
	in, out := r.Details.CurrencyIn, r.Details.CurrencyOut
	return provider.Quote{
		AmountIn: provider.Integer(in.Amount), AmountOut: provider.Integer(out.Amount), MinOut: out.floor(asked),
		InUSD: provider.Dollars(in.AmountUSD), OutUSD: provider.Dollars(out.AmountUSD),
		Fees: r.fees(), ETA: provider.Seconds(r.Details.TimeEstimate),
	}
}

// fees shows v2's "relayer" only in place of the two others whose sum it is.
func (r quoteReply) fees() (fees []provider.Fee) {
	add := func(name string, included bool, m money) {
		fee := provider.Fee{Name: name, Included: included, USD: provider.Dollars(m.AmountUSD)}
		if cost, ok := strings.CutPrefix(m.USD, "-"); ok {
			fee.USD = provider.Dollars(cost)
		} else if provider.Dollars(m.USD) > 0 {
			return // a gain, not a cost
		}
		if fee.Amount = provider.Figure(m.AmountFormatted); fee.Amount != "" {
			fee.Symbol = text.Sanitize(cmp.Or(m.Currency.Symbol, r.Fees.Currency.Symbol), 24)
		}
		if fee.USD > 0 || fee.Amount != "" {
			fees = append(fees, fee)
		}
	}
	add("destination gas", true, cmp.Or(r.Fees.Execution, r.Fees.RelayerGas))
	add("Relay's fee", true, cmp.Or(r.Fees.Platform, r.Fees.RelayerService))
	if len(fees) == 0 {
		add("Relay's fee and destination gas", true, r.Fees.Relayer)
	}
	add("swap impact", true, cmp.Or(r.Fees.Swap, r.Details.SwapImpact))
	add("app fee", true, r.Fees.App)
	add("gas to send the deposit", false, cmp.Or(r.OriginGas, r.Fees.Gas))
	return fees
}
