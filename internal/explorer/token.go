package explorer

import (
	"cmp"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
)

// token has a sanitised symbol and name, and the verdict on them.
type token struct {
	store.Token
	// Known is false until the token has answered as a token does.
	Known, Genuine bool
	// Imitates is set for an impostor.
	Imitates *store.Token
}

// Label is the symbol, or the address of a token that has none.
func (t token) Label() string { return cmp.Or(t.Symbol, short(text.Hex(t.Address))) }

func (v *visit) judge(t store.Token) token {
	judged := token{Token: t, Known: true, Genuine: v.genuine.Has(t.Address)}
	if original, impostor := v.genuine.ImitatedBy(t); impostor {
		judged.Imitates = &original
	}
	judged.Symbol, judged.Name = text.Sanitize(t.Symbol, 16), text.Sanitize(t.Name, 80)
	return judged
}

func (v *visit) judgeAll(tokens []store.Token) (judged []token) {
	for _, t := range tokens {
		judged = append(judged, v.judge(t))
	}
	return judged
}

func (v *visit) lookUp(address common.Address) (token, error) {
	t, known, err := v.index.Token(v.ctx(), address)
	if !known {
		return token{Token: store.Token{Address: address}}, err
	}
	return v.judge(t), err
}

type tokenPage struct {
	token
	Outside   string
	Hooks     hookTable
	HookCount int
	PoolTable poolTable
	Prices    prices
	Changes   []changedCode
	// Passport is nil until the indexer has made one.
	Passport *passport.TokenPassport
	Sections []report.Section
	Tested   string
}

// hooksPerToken is how many hooks a token's page lists. The ranking has the rest.
const hooksPerToken = 5

func (v *visit) token() (page, error) {
	address, err := text.Address(v.request.PathValue("address"))
	if err != nil {
		return page{}, notFound("%v.", err)
	}
	var body tokenPage
	if address != (common.Address{}) {
		body.Outside = v.outside("address", text.Hex(address))
	}
	if body.token, err = v.lookUp(address); err != nil {
		return page{}, err
	}
	if body.PoolTable, err = v.poolTable(store.PoolFilter{Token: &address}); err != nil {
		return page{}, err
	}
	if !body.Known && body.PoolTable.Total == 0 {
		return page{}, notFound("No indexed pool has %s as a token.", text.Hex(address))
	}
	if err := v.addTokenTrust(&body); err != nil {
		return page{}, err
	}
	body.Prices, err = v.prices(body.Label(), "$", func(since uint64) ([]store.Candle, error) { return v.index.TokenCandles(v.ctx(), address, since) })
	if err != nil {
		return page{}, err
	}
	ranking, err := report.Rank(v.ctx(), v.index, store.HookFilter{Token: &address, Limit: hooksPerToken})
	if err != nil {
		return page{}, err
	}
	body.HookCount = ranking.Total
	body.Hooks, err = v.hookTable(ranking.Hooks, store.LastDay)
	return page{Template: "token", Title: body.Label(), Body: body}, err
}

// addTokenTrust adds the passport, and any change of the code behind a genuine token.
func (v *visit) addTokenTrust(body *tokenPage) (err error) {
	pinned := body.Address
	if body.IsStock {
		pinned = v.profile.StockTokens.Beacon
	}
	if slices.Contains(v.contracts(), pinned) {
		if body.Changes, err = v.changesOf(pinned); err != nil {
			return err
		}
	}
	p, err := passport.StoredTokenPassport(v.ctx(), v.index, body.Address)
	if p != nil {
		body.Passport, body.Sections, body.Tested = p, report.TokenSections(p), report.Ago(v.now().Sub(time.Unix(int64(p.BlockTime), 0)))
	}
	return err
}
