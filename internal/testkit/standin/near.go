package standin

import (
	"crypto/ed25519"
	"encoding/json"
	"maps"
	"math/big"
	"net/http"
	"strings"
	"time"

	"github.com/btcsuite/btcd/btcutil/base58"

	"github.com/hookline/hookline/internal/payments/near"
	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/text/units"
)

const (
	nearFeeBps = 20
	timestamp  = "2026-12-01T00:00:00.000Z"
)

func (p *Providers) near(path string, e Exchange) (int, any) {
	if auth := e.Header.Get("Authorization"); auth != "" && auth != "Bearer "+NearToken {
		return failure(http.StatusUnauthorized, "Invalid token "+auth)
	}
	switch path {
	case "v0/tokens":
		return http.StatusOK, p.nearTokens()
	case "v0/quote":
		return p.nearQuote(e.Body)
	case "v0/status":
		return p.nearStatus(e.Query.Get("depositAddress"))
	}
	return failure(http.StatusNotFound, "no such route")
}

func (t token) assetID() string {
	if t.chain == ton {
		return "nep245:v2_1.omni.hot.tg:1117_"
	}
	return "nep141:" + strings.TrimSuffix(t.near+"-"+strings.ToLower(t.address), "-") + ".omft.near"
}

func (p *Providers) nearTokens() (list []Object) {
	for _, t := range tokens {
		if t.near == "" || !t.listed {
			continue
		}
		item := Object{
			"assetId": t.assetID(), "blockchain": t.near, "symbol": t.symbol, "decimals": t.decimals,
			"price": p.prices[t.symbol], "priceUpdatedAt": timestamp,
		}
		if t.address != "" {
			item["contractAddress"] = t.relayAddress()
		} else if t.chain == robinhood {
			item["symbol"] = "HOOD"
		}
		list = append(list, item)
	}
	return list
}

func (p *Providers) nearQuote(body Object) (int, any) {
	from, fromOK := find(func(t token) bool { return t.assetID() == body["originAsset"] })
	to, toOK := find(func(t token) bool { return t.assetID() == body["destinationAsset"] })
	if !fromOK || !toOK {
		return failure(http.StatusBadRequest, "Quoting for this pair is not available")
	}
	amount, exactOutput := provider.Integer(str(body["amount"])), body["swapType"] == "EXACT_OUTPUT"
	named := map[bool]token{false: from, true: to}[exactOutput]
	if _, least := p.trade(token{symbol: "USDC"}, named, big.NewInt(1), false, 0); amount.Cmp(least) < 0 { // a dollar's worth
		return failure(http.StatusBadRequest, "Amount is too low for bridge, try at least "+least.String())
	}
	leastIn, out := p.trade(from, to, amount, exactOutput, nearFeeBps)
	slippage := int64(body["slippageTolerance"].(float64))
	in, floor := leastIn, provider.Scale(out, 10_000-slippage)
	if exactOutput {
		in, floor = provider.Scale(leastIn, 10_000+slippage), out
	}
	quote := Object{
		"amountIn": in.String(), "amountInFormatted": units.Format(in, from.decimals), "amountInUsd": p.usdText(from, in), "minAmountIn": leastIn.String(),
		"amountOut": out.String(), "amountOutFormatted": units.Format(out, to.decimals), "amountOutUsd": p.usdText(to, out), "minAmountOut": floor.String(),
		"timeEstimate": 20, "withdrawFee": "100", "refundFee": "2400",
	}
	echo := maps.Clone(body)
	echo["quoteWaitingTimeMs"], echo["depositMode"] = 0, "SIMPLE" // defaults that the signature leaves out
	for _, side := range []string{"originAsset", "destinationAsset"} {
		if echo[side] == "nep141:btc.omft.near" {
			echo[side] = "1cs_v1:btc:native:coin"
		}
	}
	reply := Object{"correlationId": "c1", "timestamp": timestamp, "quoteRequest": echo, "quote": quote}
	if body["dry"] == false {
		o := p.open(from, to, leastIn, out, str(body["recipient"]))
		deadline, _ := time.Parse(time.RFC3339, str(body["deadline"]))
		lost := deadline.Add(72 * time.Hour).Format(time.RFC3339)
		o.quote, quote["depositAddress"], quote["deadline"], quote["timeWhenInactive"] = reply, o.deposit, lost, lost
	}
	p.Sign(reply)
	return http.StatusCreated, reply
}

// Sign signs a NEAR quote reply, as an edit must do to pass for the provider's own.
func (p *Providers) Sign(reply any) {
	raw, _ := json.Marshal(reply)
	message, _ := near.Message(raw)
	Set(reply, "signature", "ed25519:"+base58.Encode(ed25519.Sign(p.signer, message)))
}

func (p *Providers) nearStatus(deposit string) (int, any) {
	o := p.order(func(o *order) bool { return o.deposit == deposit })
	if o == nil {
		return failure(http.StatusNotFound, "Deposit address not found")
	}
	details := Object{"intentHashes": []string{}, "nearTxHashes": []string{}, "originChainTxHashes": []Object{}, "destinationChainTxHashes": []Object{}}
	switch received := units.Format(o.received, o.from.decimals); o.stage {
	case short:
		details["depositedAmountFormatted"] = received
	case refunded:
		details["refundedAmountFormatted"], details["refundReason"] = received, "PARTIAL_DEPOSIT"
	case filled:
		details["amountOutFormatted"] = units.Format(o.out, o.to.decimals)
		details["destinationChainTxHashes"] = []Object{{"hash": "0xbb", "explorerUrl": ""}}
	}
	status := [...]string{"PENDING_DEPOSIT", "INCOMPLETE_DEPOSIT", "SUCCESS", "REFUNDED"}[o.stage]
	return http.StatusOK, Object{"correlationId": "c2", "status": status, "updatedAt": timestamp, "quoteResponse": o.quote, "swapDetails": details}
}
