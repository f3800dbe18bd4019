package monero

import (
	"context"
	"encoding/json"
	"math/big"
	"net/url"
	"strings"

	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/text"
)

// changeNOW is the second leg: Monero into any coin, at a floating rate.
type changeNOW struct {
	api        *provider.Client
	currencies provider.Cache[text.List[currency]]
}

type currency struct {
	Ticker, Network, TokenContract string
	Buy                            bool
}

// isOn also takes "cchain" for Avalanche, whose coin may be listed apart from its
// tokens. An order uses whichever name the list has.
func (c currency) isOn(network string) bool {
	return strings.EqualFold(c.Network, network) || network == "avaxc" && strings.EqualFold(c.Network, "cchain")
}

func (c *changeNOW) coin(ctx context.Context, asset provider.Asset) (coin, error) {
	unlisted := provider.Errorf(provider.NoRoute, "ChangeNOW does not deliver %q on %s", asset.Symbol, asset.Network.Key)
	if asset.Network.ChangeNOW == "" {
		return coin{}, unlisted
	}
	list, err := c.currencies.Get(ctx, "ChangeNOW", func(ctx context.Context) (list text.List[currency], err error) {
		err = c.api.Do(ctx, provider.Call{Path: "/exchange/currencies", Query: url.Values{"active": {"true"}, "flow": {"standard"}}}, &list)
		if err == nil && len(list) == 0 {
			err = provider.Errorf(provider.BadReply, "ChangeNOW lists no currencies")
		}
		return list, err
	})
	if err != nil {
		return coin{}, err
	}
	for _, l := range list {
		if l.Buy && l.isOn(asset.Network.ChangeNOW) && isAsset(asset, l.Ticker, l.TokenContract) {
			return coin{l.Ticker, l.Network, asset.Decimals}, nil
		}
	}
	return coin{}, unlisted
}

type exchange struct {
	ID, Status, PayoutHash                           string
	FromCurrency, FromNetwork, ToCurrency, ToNetwork string
	FromAmount, ToAmount, AmountTo                   json.Number
	PayinAddress, PayinExtraID, PayoutAddress        string
}

// cost is the Monero that buys out. Only the fixed-rate flow can be asked in reverse.
func (c *changeNOW) cost(ctx context.Context, to coin, out *big.Int) (*big.Int, error) {
	reply, err := c.estimate(ctx, to, url.Values{"flow": {"fixed-rate"}, "type": {"reverse"}, "toAmount": {to.text(out)}})
	if err != nil {
		return nil, err
	}
	xmr := xmrCoin.roundUp(xmrCoin.read(reply.FromAmount))
	return xmr, requirePositive("ChangeNOW", xmr)
}

// yield is what the Monero buys.
func (c *changeNOW) yield(ctx context.Context, to coin, xmr *big.Int) (*big.Int, error) {
	reply, err := c.estimate(ctx, to, url.Values{"flow": {"standard"}, "type": {"direct"}, "fromAmount": {xmrCoin.text(xmr)}})
	if err != nil {
		return nil, err
	}
	out := to.read(reply.ToAmount)
	return out, requirePositive("ChangeNOW", out)
}

func (c *changeNOW) estimate(ctx context.Context, to coin, query url.Values) (reply exchange, err error) {
	for name, value := range pair(to) {
		query.Set(name, value)
	}
	err = c.api.Do(ctx, provider.Call{Path: "/exchange/estimated-amount", Query: query, Explain: explain}, &reply)
	return reply, err
}

func pair(to coin) map[string]string {
	return map[string]string{"fromCurrency": "xmr", "fromNetwork": "xmr", "toCurrency": to.code, "toNetwork": to.network}
}

func (c *changeNOW) create(ctx context.Context, p plan, r provider.Request) (leg, error) {
	body := pair(p.to)
	body["flow"], body["type"], body["fromAmount"], body["address"] = "standard", "direct", xmrCoin.text(p.xmr), r.Recipient
	var reply exchange
	if err := c.api.Do(ctx, provider.Call{Path: "/exchange", Body: body, Once: true, Explain: explain}, &reply); err != nil {
		return leg{}, err
	}
	l := leg{reply.ID, reply.PayinAddress, reply.PayinExtraID, xmrCoin.read(reply.FromAmount), p.to.read(reply.ToAmount)}
	if err := requirePositive("ChangeNOW", l.in, l.out); err != nil {
		return leg{}, err
	}
	agreed := provider.Agreement{Provider: "ChangeNOW"}
	agreed.Require(xmrCoin.is(reply.FromCurrency, reply.FromNetwork), "input asset")
	agreed.Require(p.to.is(reply.ToCurrency, reply.ToNetwork), "output asset")
	agreed.Require(r.To.Network.Format.Same(reply.PayoutAddress, r.Recipient), "recipient")
	agreed.Require(l.in.Cmp(p.xmr) == 0, "amount")
	return l, agreed.Err()
}

func (c *changeNOW) status(ctx context.Context, id string) (provider.Status, error) {
	var reply exchange
	if err := c.api.Do(ctx, provider.Call{Path: "/exchange/by-id", Query: url.Values{"id": {id}}}, &reply); err != nil {
		return provider.Status{}, err
	}
	s := provider.Status{State: provider.Pending, Stage: "changenow: " + text.Sanitize(reply.Status, 32), OutTxs: provider.Hashes(reply.PayoutHash)}
	support := " Contact ChangeNOW's support with the id " + id + "."
	switch reply.Status {
	case "new", "waiting", "confirming", "exchanging", "sending":
	case "finished":
		s.State, s.Delivered = provider.Success, provider.Figure(reply.AmountTo.String())
	case "verifying":
		s.Detail = "ChangeNOW holds the funds for an identity check." + support
	case "refunded":
		s.State, s.Detail = provider.Refunded, "ChangeNOW refunded in Monero, not to the refund address. If you did not arrange that, ask where it went."+support
	case "failed", "expired":
		s.State, s.Detail = provider.Failed, "The second leg failed, and ChangeNOW holds the Monero."+support
	default:
		s.Detail = "ChangeNOW reports a status that is not known here. Keep polling, and do not send again."
	}
	return s, nil
}
