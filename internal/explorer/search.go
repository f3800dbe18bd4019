package explorer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
)

// maxQuery is the most characters that are searched for.
const maxQuery = 100

// A search for a pair tries so many tokens of one symbol, and few if both symbols are common.
const namesakes, fewNamesakes = 500, 50

var (
	// bareHex is an address or a pool id without its 0x.
	bareHex = regexp.MustCompile(`^(?:[[:xdigit:]]{40}|[[:xdigit:]]{64})$`)
	pair    = regexp.MustCompile(`^([^\s/-]+)[\s/-]+([^\s/-]+)$`)
)

type searchPage struct {
	Hooks  hookTable
	Tokens []token
	Pools  poolTable
	// Proxies run, or once ran, the code at the address that was searched for.
	Proxies report.Pins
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
	if bareHex.MatchString(query) {
		query = "0x" + query
	}
	if link, err := v.pageOf(query); link != "" || err != nil {
		return page{redirect: link}, err
	}
	found, err := v.index.FindHooks(v.ctx(), query, pageSize+1)
	if err != nil {
		return page{}, err
	}
	proxies, err := v.findProxies(query)
	if err != nil {
		return page{}, err
	}
	if len(proxies) == 1 && len(found) == 0 {
		return page{redirect: "/hooks/" + text.Hex(proxies[0].Address)}, nil
	}
	hooks, err := report.Describe(v.ctx(), v.index, found[:min(len(found), pageSize)]...)
	if err != nil {
		return page{}, err
	}
	tokens, err := v.findTokens(query)
	if err != nil {
		return page{}, err
	}
	body := searchPage{Proxies: proxies, Tokens: v.judgeAll(tokens[:min(len(tokens), pageSize)]), More: max(len(found), len(tokens)) > pageSize}
	pools, err := v.findPair(query)
	if err != nil {
		return page{}, err
	}
	body.Pools.Total, body.More = min(len(pools), pageSize), body.More || len(pools) > pageSize
	if body.Pools.Rows, err = v.poolRows(pools[:body.Pools.Total]...); err != nil {
		return page{}, err
	}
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

// findProxies finds the hooks and contracts that have had an address as their implementation.
func (v *visit) findProxies(query string) (report.Pins, error) {
	implementation, notAddress := text.Address(query)
	if notAddress != nil {
		return nil, nil
	}
	proxies, err := trust.In(v.index).ProxiesOf(v.ctx(), implementation, pageSize)
	if len(proxies) == 0 {
		return nil, err
	}
	return report.ReadPins(v.ctx(), v.index, trust.PinFilter{Addresses: proxies})
}

// findPair finds the pools that a query such as NVDA/USDG names, the busiest first.
func (v *visit) findPair(query string) (pools []store.Pool, err error) {
	names := pair.FindStringSubmatch(query)
	if names == nil {
		return nil, nil
	}
	var sides [2][]common.Address
	for i, name := range names[1:] {
		if sides[i], err = v.tokensCalled(name); err != nil {
			return nil, err
		}
	}
	if len(sides[0])*len(sides[1]) > fewNamesakes*fewNamesakes {
		for i, side := range sides {
			sides[i] = side[:min(len(side), fewNamesakes)]
		}
	}
	return v.index.PoolsBetween(v.ctx(), sides[0], sides[1], pageSize+1)
}

// tokensCalled is the genuine token of a symbol, or else those that have the symbol or address.
func (v *visit) tokensCalled(name string) (called []common.Address, err error) {
	if original, found := v.genuine.BySymbol(name); found {
		return []common.Address{original.Address}, nil
	}
	tokens, err := v.index.FindTokens(v.ctx(), name, namesakes)
	for _, t := range tokens {
		if strings.EqualFold(t.Symbol, name) || strings.EqualFold(text.Hex(t.Address), name) {
			called = append(called, t.Address)
		}
	}
	return called, err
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
