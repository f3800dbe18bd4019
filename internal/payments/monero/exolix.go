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

// exolix is the first leg: any coin into Monero, at a fixed rate.
type exolix struct {
	api *provider.Client
}

func (x exolix) coin(ctx context.Context, asset provider.Asset) (coin, error) {
	unlisted := provider.Errorf(provider.NoRoute, "Exolix does not take %q on %s", asset.Symbol, asset.Network.Key)
	if asset.Network.Exolix == "" {
		return coin{}, unlisted
	}
	symbols := []string{asset.Symbol}
	if asset.Address == "" {
		symbols = asset.Network.CoinSymbols()
	}
	for _, symbol := range symbols {
		if found, err := x.search(ctx, symbol, asset); err != nil || found != (coin{}) {
			return found, err
		}
	}
	return coin{}, unlisted
}

// search returns the zero coin if the asset is not among those listed under a symbol.
func (x exolix) search(ctx context.Context, symbol string, asset provider.Asset) (coin, error) {
	var reply struct {
		Data text.List[struct {
			Code     string
			Networks text.List[struct{ Network, Contract string }]
		}]
	}
	query := url.Values{"search": {symbol}, "withNetworks": {"true"}, "size": {"100"}}
	if err := x.api.Do(ctx, provider.Call{Path: "/currencies", Query: query}, &reply); err != nil {
		return coin{}, err
	}
	for _, listed := range reply.Data {
		for _, n := range listed.Networks {
			if strings.EqualFold(n.Network, asset.Network.Exolix) && isAsset(asset, listed.Code, n.Contract) {
				return coin{listed.Code, n.Network, asset.Decimals}, nil
			}
		}
	}
	return coin{}, nil
}

// terms fixes the input, or the Monero paid out when in is nil.
func terms(from coin, in, xmr *big.Int) map[string]string {
	t := map[string]string{
		"coinFrom": from.code, "networkFrom": from.network, "coinTo": xmrCoin.code, "networkTo": xmrCoin.network, "rateType": "fixed",
	}
	if in != nil {
		t["amount"] = from.text(in)
	} else {
		t["withdrawalAmount"] = xmrCoin.text(xmr)
	}
	return t
}

// rate fills in whichever of the two amounts is nil.
func (x exolix) rate(ctx context.Context, from coin, in, xmr *big.Int) (*big.Int, *big.Int, error) {
	query := url.Values{}
	for name, value := range terms(from, in, xmr) {
		query.Set(name, value)
	}
	var reply struct{ FromAmount, ToAmount, MinAmount json.Number }
	if err := x.api.Do(ctx, provider.Call{Path: "/rate", Query: query, Explain: explain}, &reply); err != nil {
		return nil, nil, err
	}
	in, xmr = from.read(reply.FromAmount), xmrCoin.read(reply.ToAmount)
	if least := from.read(reply.MinAmount); in.Cmp(least) < 0 {
		return nil, nil, provider.Errorf(provider.AmountTooLow, "Exolix needs a deposit of at least %s", from.text(least))
	}
	return in, xmr, requirePositive("Exolix", in, xmr)
}

type exolixOrder struct {
	ID, Status                       string
	Amount, AmountTo                 json.Number
	CoinFrom, CoinTo                 struct{ CoinCode, Network string }
	DepositAddress, DepositExtraID   string
	WithdrawalAddress, RefundAddress string
	HashIn                           struct{ Hash string }
}

func (x exolix) create(ctx context.Context, p plan, r provider.Request, payTo string) (leg, error) {
	in := p.in
	if r.ExactOutput {
		in = nil
	}
	body := terms(p.from, in, p.xmr)
	body["withdrawalAddress"], body["refundAddress"] = payTo, r.RefundTo
	var reply exolixOrder
	if err := x.api.Do(ctx, provider.Call{Path: "/transactions", Body: body, Once: true, Explain: explain}, &reply); err != nil {
		return leg{}, err
	}
	l := leg{reply.ID, reply.DepositAddress, reply.DepositExtraID, p.from.read(reply.Amount), xmrCoin.read(reply.AmountTo)}
	if err := requirePositive("Exolix", l.in, l.out); err != nil {
		return leg{}, err
	}
	agreed := provider.Agreement{Provider: "Exolix"}
	agreed.Require(p.from.is(reply.CoinFrom.CoinCode, reply.CoinFrom.Network), "input asset")
	agreed.Require(xmrCoin.is(reply.CoinTo.CoinCode, reply.CoinTo.Network), "output asset")
	agreed.Require(reply.WithdrawalAddress == payTo, "recipient")
	agreed.Require(r.From.Network.Format.Same(reply.RefundAddress, r.RefundTo), "refund address")
	return l, agreed.Err()
}

func (x exolix) status(ctx context.Context, id string) (provider.Status, error) {
	var reply exolixOrder
	if err := x.api.Do(ctx, provider.Call{Path: "/transactions/" + id}, &reply); err != nil {
		return provider.Status{}, err
	}
	s := provider.Status{State: provider.Pending, Stage: "exolix: " + text.Sanitize(reply.Status, 32), InTxs: provider.Hashes(reply.HashIn.Hash)}
	switch reply.Status {
	case "wait", "confirmation", "confirmed", "exchanging", "sending":
	case "success":
		s.State = provider.Success
	case "refunded":
		s.State, s.Detail = provider.Refunded, "Exolix returned the deposit to the refund address."
	case "error":
		s.State, s.Detail = provider.Failed, "The Exolix order failed, which does not mean that it was refunded. Send nothing more, and contact Exolix's support with the id "+id+"."
	case "overdue", "deleted":
		s.State, s.Detail = provider.Failed, "The Exolix order lapsed. Send nothing more. If you did deposit, contact Exolix's support with the id "+id+"."
	default:
		s.Detail = "Exolix reports a status that is not known here. Keep polling, and do not send again."
	}
	return s, nil
}
