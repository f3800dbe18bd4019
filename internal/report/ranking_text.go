package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
)

// rankingColumn is a column of the printed ranking.
type rankingColumn struct {
	title string
	cell  func(Hook) any
}

// columns has only the dollars that the ranking goes by, since all of them would not fit a terminal.
func (r Ranking) columns() []rankingColumn {
	dollars := []rankingColumn{{"VOLUME", func(h Hook) any { return table.Figure(Volume(h.Activity)) }}}
	switch r.Filter.Order {
	case store.ByEarnings:
		dollars = []rankingColumn{
			{"EARNINGS", func(h Hook) any { return table.Figure(Earnings(h.Activity)) }},
			{"AUDITED", func(h Hook) any { return table.Figure(Audited(h.Activity)) }},
		}
	case store.ByTVL:
		dollars = []rankingColumn{{"TVL", func(h Hook) any { return figureIf(h.TVLUSD != nil, USD(h.TVLUSD)) }}}
	}
	return slices.Concat([]rankingColumn{
		{"#", func(h Hook) any { return h.Rank }},
		{"HOOK", func(h Hook) any { return text.Hex(h.Address) }},
		{"NAME", func(h Hook) any { return text.Sanitize(h.Name, 24) }},
		{"SWAPS", func(h Hook) any { return table.Figure(Count(h.Activity.Swaps)) }},
	}, dollars, []rankingColumn{
		{"POOLS", func(h Hook) any { return table.Figure(Count(h.Activity.Pools) + "/" + Count(h.Pools)) }},
		{"TAKE", func(h Hook) any { return figureIf(h.TakeBps != nil, Take(h.TakeBps)) }},
		{"PIN", func(h Hook) any { return h.PinStatus }},
		{"SCORE", func(h Hook) any { return table.Nullable(h.Score) }},
		{"RISK", func(h Hook) any { return cmp.Or(h.Rating, "unrated") }},
		{"NOTES", func(h Hook) any { return listed(h.Warnings(), "") }},
	})
}

func figureIf(known bool, words string) table.Figure {
	return table.Figure(cmp.Or(when(known, words), "-"))
}

// WriteText prints the ranking for a person.
func (r Ranking) WriteText(w io.Writer) error {
	if len(r.Hooks) == 0 {
		_, err := fmt.Fprintln(w, "No hook matches.")
		return err
	}
	t := table.Table{Rows: make([][]any, len(r.Hooks))}
	for _, column := range r.columns() {
		t.Header = append(t.Header, column.title)
		for i, h := range r.Hooks {
			t.Rows[i] = append(t.Rows[i], column.cell(h))
		}
	}
	if err := t.WriteText(w); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\n%s of %s, %s. POOLS is active/all.\n", Count(len(r.Hooks)), Plural(r.Total, "hook"), r.Caption())
	return err
}
