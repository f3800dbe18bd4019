package store

import (
	"cmp"
	"context"
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/hookline/hookline/store/internal/sandbox"
)

// Errors of Query, for errors.Is.
var (
	// ErrQueryInvalid is SQL that does not compile, fails as it runs, or would do
	// more than read the index.
	ErrQueryInvalid = sandbox.ErrInvalid
	// ErrQueryTime is a query that passed QueryLimits.Time.
	ErrQueryTime = sandbox.ErrTime
	// ErrQueryMemory is a query that passed QueryLimits.Memory.
	ErrQueryMemory = sandbox.ErrMemory
)

// QueryLimits bound one Query. A zero field takes its default.
type QueryLimits struct {
	// Rows (1,000) and Bytes (1 MiB, of values as printed) cut the result.
	Rows, Bytes int
	// Memory (128 MiB) and Time (10 s) fail the query. Memory covers sorts and
	// temporary tables: nothing spills to disk.
	Memory int64
	Time   time.Duration
}

// Rows is the result of a Query.
type Rows struct {
	Columns []string
	// Values holds the rows. A value is nil, an int64, a float64 or a string, and
	// passes through any JSON reader unchanged: an integer beyond 2^53 comes as
	// decimal text, a blob as 0x hex, and an infinity as "+Inf" or "-Inf".
	Values [][]any
	// CutBy is "rows" or "bytes" if that limit left rows out.
	CutBy string
}

// Query runs one read-only statement that may come from a stranger. It cannot
// write, change a setting, or reach any file but the index.
func (s *Store) Query(ctx context.Context, sql string, limits QueryLimits) (Rows, error) {
	uri, script, err := s.file().Source(ctx)
	if err != nil {
		return Rows{}, err
	}
	result, err := sandbox.Run(ctx, sandbox.Source{Path: uri, Script: script}, sql, sandbox.Limits{
		Rows:   cmp.Or(limits.Rows, 1000),
		Bytes:  cmp.Or(limits.Bytes, 1<<20),
		Memory: cmp.Or(limits.Memory, 128<<20),
		Time:   cmp.Or(limits.Time, 10*time.Second),
	})
	for _, row := range result.Rows {
		for i, value := range row {
			row[i] = portable(value)
		}
	}
	return Rows{Columns: result.Columns, Values: result.Rows, CutBy: result.CutBy}, err
}

func portable(value any) any {
	const maxExactInFloat = 1<<53 - 1
	switch v := value.(type) {
	case int64:
		if v > maxExactInFloat || v < -maxExactInFloat {
			return strconv.FormatInt(v, 10)
		}
	case float64:
		if math.IsInf(v, 0) {
			return strconv.FormatFloat(v, 'g', -1, 64)
		}
	case []byte:
		return "0x" + hex.EncodeToString(v)
	case string:
		return strings.ToValidUTF8(v, "\uFFFD")
	}
	return value
}
