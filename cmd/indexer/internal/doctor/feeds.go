package doctor

import (
	"context"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/trade"
)

// checkFeeds compares each price feed with its token's pools, which shows a feed that is paired with the wrong token.
func (e *exam) checkFeeds(ctx context.Context, service *trade.Service) (checks []Check) {
	const fix = "Check its entry under priceFeeds in the chain profile. If that is right, the pools are mispriced, and trades that lose by it are refused."
	var tokens []string
	for _, token := range slices.SortedFunc(maps.Keys(e.profile.PriceFeeds), common.Address.Cmp) {
		tokens = append(tokens, token.Hex())
	}
	agree, alone := 0, 0
	for some := range slices.Chunk(tokens, trade.MaxPriced) {
		result, err := service.Prices(ctx, trade.PricesInput{Tokens: some})
		if err != nil {
			return one(failure("feeds", "Mend any other failure first. If there is none, try another provider"+where, "they could not be read: %s", err))
		}
		for _, price := range result.Prices {
			switch feed := price.Feed; {
			case feed == nil: // USDG counts at par
			case feed.Problem != "":
				checks = append(checks, warning("feeds", fix, "%s", feed.Problem))
			case feed.PoolsUSD == nil:
				alone++
			default:
				agree++
			}
		}
	}
	if agree+alone > 0 {
		checks = append(checks, passed("feeds", "%d agree with their token's pools; %d have no pool to compare with", agree, alone))
	}
	return checks
}
