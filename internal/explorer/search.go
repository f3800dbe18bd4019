package explorer

import (
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
)

// maxQuery is the most characters that are searched for.
const maxQuery = 100

type searchPage struct {
	Hooks  hookTable
	Tokens []token
	// More is true if either list was cut.
	More bool
}

func (v *visit) search() (page, error) {
	query := strings.TrimSpace(v.query.Get("q"))
	if query == "" {
		return page{redirect: "/"}, nil
	}
	if len([]rune(query)) > maxQuery {
		return page{Template: "search", Title: "Search", Body: searchPage{}}, nil
	}
	if link, err := v.pageOf(query); link != "" || err != nil {
		return page{redirect: link}, err
	}
	found, err := v.index.FindHooks(v.ctx(), query, pageSize+1)
	if err != nil {
		return page{}, err
	}
	hooks, err := report.Describe(v.ctx(), v.index, found[:min(len(found), pageSize)]...)
	if err != nil {
		return page{}, err
	}
	tokens, err := v.findTokens(query)
	if err != nil {
		return page{}, err
	}
	body := searchPage{Tokens: v.judgeAll(tokens[:min(len(tokens), pageSize)]), More: max(len(found), len(tokens)) > pageSize}
	body.Hooks, err = v.hookTable(hooks, store.LastDay)
	return page{Template: "search", Title: "Search", Body: body}, err
}

// findTokens leads with the genuine token that the query reads like, as U5DG does
// like USDG. It leaves out Store.LookAlikes, whose time grows with the index.
func (v *visit) findTokens(query string) ([]store.Token, error) {
	tokens, err := v.index.FindTokens(v.ctx(), query, pageSize+1)
	if original, found := v.genuine.ReadingLike(query); found && !slices.Contains(tokens, original) {
		tokens = slices.Insert(tokens, 0, original)
	}
	return tokens, err
}

// pageOf finds the one page that a whole address or pool id stands for. An
// address that is both a hook and a token has none.
func (v *visit) pageOf(query string) (link string, err error) {
	id, notHex := poolID(query)
	if notHex != nil {
		return "", nil
	}
	if pool, found, err := v.index.Pool(v.ctx(), id); found || err != nil {
		return "/pools/" + pool.String(), err
	}
	address, notAddress := text.Address(query)
	if notAddress != nil {
		return "", nil
	}
	_, isHook, err := v.index.Hook(v.ctx(), address)
	if err != nil {
		return "", err
	}
	_, pools, err := v.index.Pools(v.ctx(), store.PoolFilter{Token: &address})
	switch {
	case isHook && pools > 0:
		return "", err
	case pools > 0:
		return "/tokens/" + text.Hex(address), err
	case isHook || slices.Contains(v.contracts(), address):
		return "/hooks/" + text.Hex(address), err
	}
	return "", err
}

// contracts lists the profile's addresses that are pinned.
func (s *site) contracts() []common.Address {
	addresses := []common.Address{s.profile.StockTokens.Beacon}
	for _, contract := range s.profile.Contracts.All() {
		addresses = append(addresses, contract.Address)
	}
	return slices.DeleteFunc(addresses, func(a common.Address) bool { return a == common.Address{} })
}
