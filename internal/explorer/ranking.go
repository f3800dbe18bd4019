package explorer

import (
	"errors"
	"slices"

	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
)

type rankingPage struct {
	report.Ranking
	Table          hookTable
	Windows, Sorts []choice
	Pager          pager
	// Shortfall says if the index has swaps for only a part of the window.
	Shortfall string
	// Token, Ratings and Flags fill the filter form, which is open while Filtered.
	Token          string
	Ratings, Flags []choice
	Filtered       bool
	// Mistake says why the token that was typed selects nothing, and Clear leads here without filters.
	Mistake, Clear string
}

// hookTable is hooks with their swaps over the period Trend.
type hookTable struct {
	Trend string
	Rows  []hookRow
}

type hookRow struct {
	report.Hook
	Sparkline sparkline
	Tokens    []token
}

// tokensPerHook is how many of its tokens say what a hook is about.
const tokensPerHook = 3

func (v *visit) ranking() (page, error) {
	criteria := report.Criteria{
		Sort: v.query.Get("sort"), Window: v.query.Get("window"), Rating: v.query.Get("rating"),
		Token: v.query.Get("token"), Flags: v.query["flag"], Organic: slices.Contains([]string{"1", "true"}, v.query.Get("organic")),
	}
	f, err := criteria.Filter(v.genuine)
	unknownToken, mistyped := errors.AsType[report.UnknownTokenError](err)
	if err != nil && !mistyped {
		return page{}, badRequest(err)
	}
	f.Limit = pageSize
	if f.Offset, err = v.offset(); err != nil {
		return page{}, err
	}
	body := rankingPage{
		Windows: v.choices("window", string(f.Window), "1h", "24h", "7d", "all"), Sorts: v.choices("sort", string(f.Order), report.Sorts...),
		Token: text.Sanitize(criteria.Token, maxQuery), Ratings: v.choices("rating", f.Rating, report.Ratings...),
		Filtered: mistyped || f.Token != nil || f.Flags != 0 || f.Rating != "" || f.Organic, Clear: v.only("sort", "window"),
	}
	for name, held := range f.Flags.All() {
		body.Flags = append(body.Flags, choice{Label: name, Current: held})
	}
	if mistyped {
		body.Filter, body.Mistake = f, "The "+unknownToken.Error()+"."
		return page{Template: "ranking", Title: "Hooks", Body: body, refused: true}, nil
	}
	if body.Ranking, err = report.Rank(v.ctx(), v.index, f); err != nil {
		return page{}, err
	}
	if body.Shortfall, err = report.Shortfall(v.ctx(), v.index, f.Window); err != nil {
		return page{}, err
	}
	body.Pager = v.pager(f.Offset, f.Offset+pageSize < body.Total)
	body.Table, err = v.hookTable(body.Hooks, f.Window)
	return page{Template: "ranking", Title: "Hooks", Body: body}, err
}

func (v *visit) hookTable(hooks []report.Hook, window store.Window) (hookTable, error) {
	t, trend := hookTable{Trend: "24h"}, periods["24h"]
	if window == store.LastWeek || window == store.AllTime {
		t.Trend, trend = "7d", period{hours: 7 * 24, step: 6}
	}
	for _, h := range hooks {
		hours, err := v.index.HookHours(v.ctx(), h.Address, trend.start(v.status.HeadTime))
		if err != nil {
			return t, err
		}
		tokens, err := v.index.HookTokens(v.ctx(), h.Address, tokensPerHook)
		if err != nil {
			return t, err
		}
		t.Rows = append(t.Rows, hookRow{h, newSparkline(trend.buckets(hours, v.status.HeadTime)), v.judgeAll(tokens)})
	}
	return t, nil
}
