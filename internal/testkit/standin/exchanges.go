package standin

import (
	"cmp"
	"encoding/json"
	"math/big"
	"net/http"
	"strings"

	"github.com/hookline/hookline/internal/text/units"
)

const exchangeFeeBps = 100

// arg reads a parameter from the query or the body.
func (e Exchange) arg(name string) string { return cmp.Or(e.Query.Get(name), str(e.Body[name])) }

// number writes an amount as the exchanges do: a JSON number of whole coins, to 8 decimals.
func (t token) number(amount *big.Int) json.Number {
	whole, fraction, _ := strings.Cut(units.Format(amount, t.decimals), ".")
	return json.Number(whole + "." + (fraction + "00000000")[:8])
}

// exchange prices the amount that the request gives, in or else out.
func (p *Providers) exchange(from, to token, inText, outText string) (in, out *big.Int) {
	named := map[bool]token{true: from, false: to}[inText != ""]
	amount, _ := units.Parse(cmp.Or(inText, outText), named.decimals)
	in, out = p.trade(from, to, amount, inText == "", exchangeFeeBps)
	in, _ = units.Parse(from.number(in).String(), from.decimals)
	out, _ = units.Parse(to.number(out).String(), to.decimals)
	return in, out
}

// ticker is a token's code at the exchanges, which is unique on its chain.
func (t token) ticker() string {
	if t.address == Impostor {
		return "USDC2"
	}
	return t.symbol
}

func (t token) contract() any {
	if t.address == "" {
		return nil
	}
	return t.address
}

func (p *Providers) exolix(path string, e Exchange) (int, any) {
	if e.Header.Get("Authorization") != ExolixKey {
		return failure(http.StatusUnauthorized, "Unauthorized")
	}
	if id, ok := strings.CutPrefix(path, "transactions/"); ok {
		if o := p.order(func(o *order) bool { return o.id[2:16] == id }); o != nil {
			return http.StatusOK, Object{"id": id, "status": [...]string{"wait", "confirmation", "success", "refunded"}[o.stage], "hashIn": Object{"hash": nil}}
		}
		return failure(http.StatusNotFound, "Transaction not found")
	}
	if path == "currencies" {
		var list []Object
		for _, t := range tokens {
			if t.exolix != "" && t.symbol == e.arg("search") {
				list = append(list, Object{"code": t.ticker(), "networks": []Object{{"network": t.exolix, "contract": t.contract()}}})
			}
		}
		return http.StatusOK, Object{"data": list, "count": len(list)}
	}
	from, _ := find(func(t token) bool { return t.ticker() == e.arg("coinFrom") && t.exolix == e.arg("networkFrom") })
	to, _ := find(func(t token) bool { return t.ticker() == e.arg("coinTo") && t.exolix == e.arg("networkTo") })
	in, out := p.exchange(from, to, e.arg("amount"), e.arg("withdrawalAmount"))
	if p.usd(from, in) < 50 {
		return failure(http.StatusUnprocessableEntity, "Amount to exchange is below the possible min amount to exchange")
	}
	if path == "rate" {
		return http.StatusOK, Object{"fromAmount": from.number(in), "toAmount": to.number(out), "message": nil, "minAmount": 50 / p.prices[from.symbol]}
	}
	o := p.open(from, to, in, out, e.arg("withdrawalAddress"))
	return http.StatusCreated, Object{
		"id": o.id[2:16], "status": "wait", "amount": from.number(in), "amountTo": to.number(out),
		"coinFrom": Object{"coinCode": from.ticker(), "network": from.exolix}, "coinTo": Object{"coinCode": to.ticker(), "network": to.exolix},
		"depositAddress": o.deposit, "depositExtraId": nil, "withdrawalAddress": o.payTo, "refundAddress": e.arg("refundAddress"),
	}
}

func (p *Providers) changeNOW(path string, e Exchange) (int, any) {
	if e.Header.Get("x-changenow-api-key") != ChangeNOWKey {
		return failure(http.StatusUnauthorized, "Unauthorized")
	}
	switch path {
	case "exchange/currencies":
		var list []Object
		for _, t := range tokens {
			if t.changeNOW != "" {
				list = append(list, Object{"ticker": strings.ToLower(t.ticker()), "network": t.changeNOW, "tokenContract": t.contract(), "buy": true})
			}
		}
		return http.StatusOK, list
	case "exchange/by-id":
		if o := p.order(func(o *order) bool { return o.id[2:16] == e.arg("id") }); o != nil {
			return http.StatusOK, Object{"status": [...]string{"waiting", "confirming", "finished", "refunded"}[o.stage], "amountTo": o.to.number(o.out)}
		}
		return failure(http.StatusNotFound, "Transaction not found")
	}
	side := func(name string) token {
		t, _ := find(func(t token) bool {
			return strings.ToLower(t.ticker()) == e.arg(name+"Currency") && t.changeNOW == e.arg(name+"Network")
		})
		return t
	}
	from, to := side("from"), side("to")
	if from.symbol == "" || to.symbol == "" {
		return failure(http.StatusBadRequest, "Currency is not supported")
	}
	in, out := p.exchange(from, to, e.arg("fromAmount"), e.arg("toAmount"))
	reply := Object{"fromAmount": from.number(in), "toAmount": to.number(out)}
	for _, name := range []string{"fromCurrency", "fromNetwork", "toCurrency", "toNetwork", "flow", "type"} {
		reply[name] = e.arg(name)
	}
	if path == "exchange" {
		o := p.open(from, to, in, out, e.arg("address"))
		reply["id"], reply["payinAddress"], reply["payoutAddress"] = o.id[2:16], o.deposit, o.payTo
	}
	return http.StatusOK, reply
}
