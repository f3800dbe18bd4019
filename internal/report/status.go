package report

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/store"
)

// Status is the index's progress. Its JSON is that of `indexer status --json`.
type Status struct {
	// OK is true if Problem is nil.
	OK      bool    `json:"ok"`
	Problem *string `json:"problem"`
	// Cause is set while /healthz answers 503.
	Cause       store.Cause     `json:"cause,omitempty"`
	FailingJobs []store.Failure `json:"failingJobs"`
	ChainID     uint64          `json:"chainId"`
	ChainName   string          `json:"chainName"`
	StartBlock  uint64          `json:"startBlock"`
	HeadBlock   uint64          `json:"headBlock"`
	HeadTime    *time.Time      `json:"headTime"`
	LagSeconds  *int64          `json:"lagSeconds"`
	Pools       int64           `json:"pools"`
	Hooks       int64           `json:"hooks"`
	Swaps       int64           `json:"swaps"`
	V3Swaps     int64           `json:"v3Swaps"`
	// HistorySeconds is nil when all swaps are kept.
	HistorySeconds *int64   `json:"historySeconds"`
	Coverage       []Stream `json:"coverage"`
	// Provisional blocks are in every stream, but will be read again.
	Provisional store.Ranges `json:"provisional"`
	File        string       `json:"file"`
	// FileBytes includes the write-ahead log.
	FileBytes int64 `json:"fileBytes"`

	summary string
}

// Stream is the coverage of one kind of rows.
type Stream struct {
	Stream store.Stream `json:"stream"`
	// Progress runs from 0 to 1, and counts provisional blocks as read.
	Progress      float64      `json:"progress"`
	MissingBlocks uint64       `json:"missingBlocks"`
	Ranges        store.Ranges `json:"ranges"`
}

// ReadStatus reads an index's progress. A missing file has the status of an empty index.
func ReadStatus(ctx context.Context, index *store.Store, p *chain.Profile) (Status, error) {
	st, err := index.Status(ctx)
	if err != nil {
		return Status{}, err
	}
	s := Status{
		OK: true, ChainID: st.ChainID, ChainName: p.Name, StartBlock: st.StartBlock, HeadBlock: st.HeadBlock,
		Pools: st.Pools, Hooks: st.Hooks, Swaps: st.Swaps, V3Swaps: st.V3Swaps, File: index.Path(),
		Cause: st.Health().Cause, FailingJobs: append([]store.Failure{}, st.Failures...), summary: st.Summary(),
		Provisional: append(store.Ranges{}, st.Coverage[store.Provisional]...),
	}
	if problem := st.Problem(0); problem != "" {
		s.OK, s.Problem = false, &problem
	}
	if !st.Empty() {
		s.HeadTime, s.LagSeconds = new(time.Unix(int64(st.HeadTime), 0).UTC()), new(int64(st.Lag().Seconds()))
	}
	if st.History > 0 {
		s.HistorySeconds = new(int64(st.History.Seconds()))
	}
	for _, stream := range store.LogStreams {
		s.Coverage = append(s.Coverage, Stream{stream, st.Progress(stream), st.Missing(stream).Blocks(), append(store.Ranges{}, st.Coverage[stream]...)})
	}
	if file, err := os.Stat(index.Path()); err == nil {
		s.FileBytes = file.Size() + index.WALSize()
	}
	return s, nil
}

// Facts is all but the coverage and the file's name.
func (s Status) Facts() []Fact {
	var f facts
	f.add("Chain", fmt.Sprintf("%s (%d)", s.ChainName, s.ChainID))
	if s.HeadTime != nil {
		f.add("Head", fmt.Sprintf("block %d, %s", s.HeadBlock, Time(uint64(s.HeadTime.Unix()))))
		f.add("Lag", (time.Duration(*s.LagSeconds) * time.Second).String())
	}
	f.add("Indexed", listed([]string{Plural(s.Pools, "pool"), Plural(s.Hooks, "hook"), Plural(s.Swaps, "swap") + " in v4", Count(s.V3Swaps) + " in v3"}, ""))
	if s.HistorySeconds == nil {
		f.add("History", "all raw swaps are kept")
	} else {
		f.add("History", "raw swaps are kept for "+Span(time.Duration(*s.HistorySeconds)*time.Second))
	}
	f.add("Size", humanize.Bytes(uint64(s.FileBytes)))
	for _, job := range s.FailingJobs {
		f.add("Failing", fmt.Sprintf("%s, since %s: %s", job.Job, Time(uint64(job.Since.Unix())), job.Error))
	}
	return f
}

// Percent rounds down, so that 100% means complete.
func (s Stream) Percent() string { return fmt.Sprintf("%g%%", math.Floor(s.Progress*1000)/10) }

// Blocks spells a set of blocks, or the newest of its ranges if it has many.
func Blocks(ranges store.Ranges) string {
	const most = 3
	var parts []string
	if older := len(ranges) - most; older > 0 {
		parts, ranges = append(parts, Plural(older, "older range")), ranges[older:]
	}
	for _, r := range ranges {
		parts = append(parts, fmt.Sprintf("%d to %d", r.From, r.To))
	}
	return listed(parts, "none")
}

// WriteText prints the status for a person.
func (s Status) WriteText(w io.Writer) error {
	var page strings.Builder
	writeFacts(&page, "", append([]Fact{{Label: "Index", Value: s.File}}, s.Facts()...))
	if s.HeadTime != nil {
		t := table.Table{Header: []string{"STREAM", "READ", "BLOCKS LEFT", "BLOCKS"}}
		for _, c := range s.Coverage {
			t.Add(c.Stream, table.Figure(c.Percent()), table.Figure(Count(c.MissingBlocks)), Blocks(c.Ranges))
		}
		t.Add(store.Provisional, nil, nil, Blocks(s.Provisional))
		page.WriteString("\n")
		if err := t.WriteText(&page); err != nil {
			return err
		}
	}
	fmt.Fprintf(&page, "\n%s\n", s.Summary())
	_, err := io.WriteString(w, page.String())
	return err
}

// Summary is the problem, or that there is none.
func (s Status) Summary() string { return s.summary }
