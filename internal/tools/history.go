package tools

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/token/genuine"
	"github.com/hookline/hookline/store"
)

const (
	// maxHourlyCandles is a week's. A longer history comes in days.
	maxHourlyCandles = 7*24 + 1
	daySeconds       = uint64(24 * time.Hour / time.Second)
)

type historyInput struct {
	Token  string `json:"token" min:"1" max:"128" jsonschema:"An address, ETH, WETH, USDG or a Stock Token's symbol."`
	Window string `json:"window,omitempty" enum:"1h,24h,7d,all" jsonschema:"It ends at the newest indexed block. The default is 24h."`
}

type historyResult struct {
	Note     string   `json:"note"`
	Token    string   `json:"token"`
	Symbol   string   `json:"symbol"`
	Window   string   `json:"window"`
	Interval string   `json:"interval" jsonschema:"1h, or 1d where there are more hours than a week has."`
	Candles  []candle `json:"candles" jsonschema:"Oldest first. An interval with no priced trade has none."`
}

type candle struct {
	Time      uint64  `json:"time" jsonschema:"Its start, in Unix seconds."`
	Open      float64 `json:"open"`
	High      float64 `json:"high"`
	Low       float64 `json:"low"`
	Close     float64 `json:"close"`
	VolumeUSD float64 `json:"volumeUsd"`
}

func (t Trading) priceHistory() *Operation {
	return Define(Spec{
		Name:  "price_history",
		Title: "Show a token's price over time",
		Description: "Returns candles of one whole token's USD price, from its indexed trades in Uniswap v3 and v4, memecoins included. " +
			"These are estimates of the past; use quote for what a trade would get.",
		Local: true, Method: http.MethodGet, Path: "/prices/{token}/history",
	}, t.history)
}

func (t Trading) history(ctx context.Context, in historyInput) (historyResult, error) {
	token, err := t.indexedToken(ctx, in.Token)
	if err != nil {
		return historyResult{}, err
	}
	status, err := t.Store.Status(ctx)
	if err != nil {
		return historyResult{}, err
	}
	window := cmp.Or(store.Window(in.Window), store.LastDay)
	candles, err := t.Store.TokenCandles(ctx, token.Address, uint64(max(0, window.Start(int64(status.HeadTime)))))
	if err != nil {
		return historyResult{}, err
	}
	result := historyResult{
		Token: text.Hex(token.Address), Symbol: text.Sanitize(token.Symbol, 32), Window: string(window), Interval: "1h", Candles: []candle{},
	}
	if len(candles) > maxHourlyCandles {
		candles, result.Interval = store.Join(candles, daySeconds), "1d"
	}
	for _, c := range candles {
		result.Candles = append(result.Candles, candle{c.Time, brief(c.Open), brief(c.High), brief(c.Low), brief(c.Close), brief(c.VolumeUSD)})
	}
	result.Note = sentences(status.Problem(0), historyNote(status, candles))
	return result, nil
}

func historyNote(status store.Status, candles []store.Candle) string {
	switch {
	case status.SwapProgress() < 1:
		return fmt.Sprintf("The index has read %d%% of its history for swaps, so candles may be missing.", int(100*status.SwapProgress()))
	case len(candles) == 0:
		return "The index has no trade of this token against ETH, USDG or a Stock Token in this window."
	}
	return "The index's first candle in this window starts at " + time.Unix(int64(candles[0].Time), 0).UTC().Format(time.RFC3339) + "."
}

// indexedToken takes an address, or a genuine token's symbol.
func (t Trading) indexedToken(ctx context.Context, typed string) (store.Token, error) {
	trusted, err := genuine.Load(ctx, t.Store, t.Profile)
	if err != nil {
		return store.Token{}, err
	}
	if token, known := trusted.BySymbol(strings.TrimSpace(typed)); known {
		return token, nil
	}
	address, err := text.Address(strings.TrimSpace(typed))
	if err != nil {
		return store.Token{}, Errorf(CodeInvalid, "token %q is neither an address nor ETH, WETH, USDG or a Stock Token: look its address up with find_token", text.Sanitize(typed, 60))
	}
	token, known, err := t.Store.Token(ctx, address)
	if err == nil && !known {
		err = Errorf(CodeNotFound, "%s", sentences("No indexed pool has the token "+text.Hex(address)+".", t.indexProblem(ctx)))
	}
	return token, err
}
