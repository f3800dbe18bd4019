package main

import (
	"context"
	"fmt"
	"time"

	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
)

type page struct{ name, path string }

// choosePages takes each kind of page, for the largest subjects and for those in between.
func choosePages(ctx context.Context, c *fakechain.Chain, index *store.Store) ([]page, error) {
	contracts := c.Profile().Contracts
	pages := []page{
		{"ranking", "/"},
		{"ranking, 7d by volume", "/?window=7d&sort=volume&organic=1"},
		{"ranking, all by pools", "/?window=all&sort=pools"},
		{"ranking, by earnings", "/?window=7d&sort=earnings"},
		{"ranking, by token", "/?token=ETH"},
		{"ranking, by flag", "/?flag=afterSwapReturnDelta"},
		{"ranking, by rating", "/?rating=high"},
		{"ranking, every filter", "/?token=USDG&flag=beforeSwap&rating=low"},
		{"ranking, no match", "/?flag=afterDonate"},
		{"ranking, page 100", "/?page=100"},
		{"token, ETH", "/tokens/" + text.Hex([20]byte{})},
		{"token, WETH", "/tokens/" + text.Hex(contracts.WETH.Address)},
		{"token, USDG", "/tokens/" + text.Hex(contracts.USDG.Address)},
		{"token, stock", "/tokens/" + text.Hex(c.Stocks()[0].Address)},
		{"search, symbol", "/search?q=usdg"},
		{"search, pair", "/search?q=ETH/USDG"},
		{"search, one letter", "/search?q=m"},
		{"search, hook name", "/search?q=launchpad"},
		{"search, start of address", "/search?q=0xab"},
		{"search, no match", "/search?q=mmmmmm"},
		{"changes", "/changes"},
		{"changes, all events", "/changes?event=all&page=100"},
		{"index health", "/status"},
	}
	hook := func(where string) string {
		return `'/hooks/' || hook || '?period=30d' FROM v_hooks ` + where
	}
	for _, subject := range []page{
		{"hook, busiest", hook(`ORDER BY swaps DESC`)},
		{"hook, most pools", hook(`ORDER BY pools DESC`)},
		// The store finds a hook's busiest pools in another way from 5,000 pools on.
		{"hook, up to 5,000 pools", hook(`WHERE pools <= 5000 ORDER BY pools DESC`)},
		{"hook, over 5,000 pools", hook(`ORDER BY pools <= 5000, abs(pools - 5000)`)},
		{"hook, idle", hook(`ORDER BY swaps`)},
		{"pool, busiest", `'/pools/' || pool_id || '?period=30d' FROM v_pools ORDER BY swaps DESC`},
		{"pool, one swap", `'/pools/' || pool_id FROM v_pools WHERE swaps > 0 AND hook IS NOT NULL ORDER BY swaps`},
		{"pool, v3", `'/pools/' || pool_id FROM v_pools WHERE protocol = 'v3'`},
		{"token, one pool", `'/tokens/' || address FROM v_tokens WHERE pools = 1`},
		{"search, pool id", `'/search?q=' || pool_id FROM v_pools`},
	} {
		rows, err := index.Query(ctx, `SELECT `+subject.path+` LIMIT 1`, store.QueryLimits{Time: 5 * time.Minute})
		if err != nil {
			return nil, err
		}
		if len(rows.Values) == 0 {
			return nil, fmt.Errorf("the index has nothing for %q; make it larger", subject.name)
		}
		pages = append(pages, page{subject.name, fmt.Sprint(rows.Values[0][0])})
	}
	return pages, nil
}
