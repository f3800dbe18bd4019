package ingest

import (
	"cmp"
	"slices"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
)

func union(a store.Ranges, b ...store.Range) (joined store.Ranges) {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(a, b store.Range) int { return cmp.Compare(a.From, b.From) })
	for _, r := range all {
		if last := len(joined) - 1; last >= 0 && r.From <= joined[last].To+1 {
			joined[last].To = max(joined[last].To, r.To)
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

func contains(set store.Ranges, block uint64) bool {
	return slices.ContainsFunc(set, func(r store.Range) bool { return r.From <= block && block <= r.To })
}

func readCoverage(t *index.Txn) store.Coverage {
	type covered struct {
		stream store.Stream
		store.Range
	}
	c := store.Coverage{}
	for _, row := range index.Rows(t, func(r *covered) []any { return []any{&r.stream, &r.From, &r.To} },
		`SELECT stream, from_block, to_block FROM coverage ORDER BY stream, from_block`) {
		c[row.stream] = append(c[row.stream], row.Range)
	}
	return c
}

func saveCoverage(t *index.Txn, c store.Coverage) {
	t.Exec(`DELETE FROM coverage`)
	for stream, ranges := range c {
		for _, r := range ranges {
			t.Exec(`INSERT INTO coverage VALUES (?, ?, ?)`, string(stream), r.From, r.To)
		}
	}
}
