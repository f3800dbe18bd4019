package standin

import (
	"cmp"
	"math/big"
	"net/http"
	"strconv"
	"strings"

	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/text/units"
)

const (
	relayFeeBps = 10
	// bitcoinWhale is the only address here that holds any bitcoin.
	bitcoinWhale = "34xp4vRoCGJym3xR7yCVPFHoCNxv4Twseo"
)

func (p *Providers) relay(path string, e Exchange) (int, any) {
	switch path {
	case "chains":
		return http.StatusOK, Object{"chains": relayChains()}
	case "currencies/v2":
		return http.StatusOK, relaySearch(e.Body)
	case "quote/v2":
		return p.relayQuote(e.Body, false)
	case "quote/v3":
		if e.Header.Get("x-api-key") != RelayKey {
			return relayError(http.StatusUnauthorized, "UNAUTHORIZED_QUOTE", "Please provide an api key")
		}
		return p.relayQuote(e.Body, true)
	case "intents/status/v3":
		return http.StatusOK, p.relayStatus(e.Query.Get("requestId"))
	}
	return failure(http.StatusNotFound, "no such route")
}

func relayError(status int, code, message string) (int, any) {
	return status, Object{"errorCode": code, "message": message}
}

func (t token) relayAddress() string {
	if t.vm == "evm" {
		return strings.ToLower(cmp.Or(t.address, t.native))
	}
	return cmp.Or(t.address, t.native)
}

func (t token) relayCurrency() Object {
	return Object{"address": t.relayAddress(), "symbol": t.symbol, "name": t.symbol + " coin", "decimals": t.decimals}
}

func (t token) relayToken() Object {
	c := t.relayCurrency()
	c["chainId"], c["metadata"] = t.id, Object{"verified": t.address != Impostor}
	return c
}

func relayChains() (chains []Object) {
	for _, coin := range tokens {
		if coin.address != "" || coin.id == 0 {
			continue
		}
		solver := []Object{}
		for _, t := range tokens {
			if t.chain == coin.chain && t.listed && t.chain != zora { // Zora only receives
				solver = append(solver, t.relayCurrency())
			}
		}
		chains = append(chains, Object{
			"id": coin.id, "name": coin.name, "displayName": strings.ToUpper(coin.name[:1]) + coin.name[1:], "vmType": coin.vm,
			"depositEnabled": true, "disabled": false, "tokenSupport": "All", "currency": coin.relayCurrency(), "solverCurrencies": solver,
		})
	}
	return chains
}

func relaySearch(body Object) []Object {
	found, term := []Object{}, strings.ToUpper(str(body["term"]))
	for _, t := range tokens {
		matches := term != "" && strings.Contains(t.symbol, term) || strings.EqualFold(t.relayAddress(), str(body["address"]))
		if t.id == body["chainIds"].([]any)[0] && matches {
			found = append(found, t.relayToken())
		}
	}
	return found
}

func (p *Providers) relayQuote(body Object, v3 bool) (int, any) {
	side := func(name string) (token, bool) {
		return find(func(t token) bool {
			return t.id == body[name+"ChainId"] && strings.EqualFold(t.relayAddress(), str(body[name+"Currency"]))
		})
	}
	from, fromOK := side("origin")
	to, toOK := side("destination")
	if !fromOK || !toOK {
		return relayError(http.StatusBadRequest, "UNSUPPORTED_CURRENCY", "Unsupported currency")
	}
	if from.chain == bitcoin && body["user"] != bitcoinWhale {
		return relayError(http.StatusBadRequest, "INSUFFICIENT_FUNDS", "Insufficient funds")
	}
	exactOutput := body["tradeType"] == "EXACT_OUTPUT"
	in, out := p.trade(from, to, provider.Integer(str(body["amount"])), exactOutput, relayFeeBps)
	if p.usd(from, in) < 0.5 {
		return relayError(http.StatusBadRequest, "AMOUNT_TOO_LOW", "Swap output amount is too small to cover fees")
	}
	floor := out
	if slippage, _ := strconv.ParseInt(str(body["slippageTolerance"]), 10, 64); !exactOutput {
		floor = provider.Scale(out, 10_000-slippage)
	}
	reply := Object{"steps": []Object{}, "details": Object{
		"recipient": body["recipient"], "timeEstimate": 4,
		"currencyIn": p.relayMoney(from, in, in), "currencyOut": p.relayMoney(to, out, floor),
	}}
	fee := provider.Scale(in, relayFeeBps)
	if v3 {
		cost := Object{"usd": "-" + p.usdText(from, fee), "amount": fee.String(), "amountFormatted": units.Format(fee, from.decimals)}
		none := Object{"usd": "0", "amount": "0", "amountFormatted": "0"}
		reply["fees"] = Object{"platform": cost, "execution": none, "swap": none, "app": none, "sponsored": none, "currency": from.relayToken()}
	} else {
		reply["fees"] = Object{"relayer": p.relayMoney(from, fee, fee), "relayerService": p.relayMoney(from, fee, fee)}
	}
	if body["indicativeQuote"] != true {
		addRelayStep(reply, p.open(from, to, in, out, str(body["recipient"])), v3, body["strict"] == true)
	}
	return http.StatusOK, reply
}

func addRelayStep(reply Object, o *order, v3, strict bool) {
	step := Object{"id": "deposit", "action": "Confirm", "description": "Deposit", "kind": "transaction"}
	reply["steps"] = []Object{step}
	if !v3 {
		step["requestId"], step["depositAddress"], step["items"] = o.id, o.deposit, []Object{{"status": "incomplete"}}
		return
	}
	reply["requestId"], step["status"] = o.id, "incomplete"
	step["depositAddress"] = Object{"address": o.deposit, "type": map[bool]string{true: "strict", false: "open"}[strict]}
}

func (p *Providers) relayMoney(t token, amount, least *big.Int) Object {
	return Object{
		"currency": t.relayToken(), "amount": amount.String(), "minimumAmount": least.String(),
		"amountFormatted": units.Format(amount, t.decimals), "amountUsd": p.usdText(t, amount),
	}
}

func (p *Providers) relayStatus(id string) Object {
	o := p.order(func(o *order) bool { return o.id == id })
	switch {
	case o == nil:
		return Object{"status": "unknown"}
	case o.stage == waiting:
		return Object{"status": "waiting"}
	case o.stage == filled:
		return Object{"status": "success", "inTxHashes": []string{"0xaa"}, "txHashes": []string{"0xbb"}}
	}
	return Object{"status": "refund", "details": "Underpaid", "inTxHashes": []string{"0xaa"}}
}
