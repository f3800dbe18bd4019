package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sort"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/hookline/hookline/store"
)

const schemaURI = "hookline://schema"

const (
	defaultQueryRows = 100

	// maxQueryBytes keeps even a result of hex under the 25,000 tokens that some
	// clients accept from one call.
	maxQueryBytes = 48_000
)

type queryInput struct {
	SQL   string `json:"sql" min:"1" max:"12000" jsonschema:"One SQLite SELECT statement."`
	Limit int    `json:"limit,omitempty" min:"1" max:"1000" jsonschema:"How many rows to return. The default is up to 100, as many as fit a short reply."`
}

type queryResult struct {
	Columns   []string `json:"columns"`
	Rows      [][]cell `json:"rows" jsonschema:"An integer beyond 2^53 comes as decimal text, and a blob as 0x hex."`
	Truncated bool     `json:"truncated"`
	Note      string   `json:"note,omitempty"`
}

// cell is one value of a query's result.
type cell struct{ value any }

func (c cell) MarshalJSON() ([]byte, error) { return encode(c.value) }

func (cell) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "string"}, {Type: "number"}, {Type: "null"}}}
}

func (t Trading) query() *Operation {
	return Define(Spec{
		Name:  "query",
		Title: "Query the index with SQL",
		Description: "Runs one read-only SQLite statement on the index, for up to 10 seconds. The main views: " +
			"v_hooks(hook, pools, swaps, swaps_24h, volume_usd_24h, pin_status, score), " +
			"v_pools(pool_id, protocol, currency0, currency1, fee, tick_spacing, hook, created_block, swaps, tvl_usd), " +
			"v_swaps(block_number, log_index, time, tx_hash, pool_id, sender, amount0, amount1, fee, usd), " +
			"v_trades (the same for v3 and v4, with protocol and price, without sender and fee), " +
			"v_pool_hours(time, pool_id, open, high, low, close, volume_usd), " +
			"v_tokens(address, symbol, name, decimals, is_stock_token), " +
			"v_pin_events(address, block_number, event, codehash, implementation). " +
			"Addresses are lower-case 0x text, and native ETH is the zero address. The resource " + schemaURI + " has every view.",
		Local: true, Private: true, Group: GroupQuote, Method: http.MethodPost, Path: "/query",
	}, t.runQuery)
}

func (t Trading) runQuery(ctx context.Context, in queryInput) (queryResult, error) {
	rows, err := t.Store.Query(ctx, in.SQL, store.QueryLimits{Rows: cmp.Or(in.Limit, defaultQueryRows), Bytes: maxQueryBytes})
	switch {
	case errors.Is(err, store.ErrQueryInvalid):
		return queryResult{}, Invalid(err)
	case errors.Is(err, store.ErrQueryTime), errors.Is(err, store.ErrQueryMemory):
		return queryResult{}, Errorf("query_limit", "%v", err)
	case err != nil:
		return queryResult{}, err
	}
	cells := make([][]cell, len(rows.Values))
	for i, row := range rows.Values {
		for _, value := range row {
			cells[i] = append(cells[i], cell{value})
		}
	}
	within := func(n int) any { return queryResult{Columns: rows.Columns, Rows: cells[:n]} }
	shown := len(cells)
	if in.Limit == 0 {
		shown = fitting(shown, within)
	} else {
		// The store counted the values before JSON escaped them.
		shown = sort.Search(shown, func(n int) bool {
			body, _ := encode(within(n + 1)) // a failure shows when the result itself is encoded
			return len(body) > maxQueryBytes
		})
	}
	result := queryResult{Columns: rows.Columns, Rows: cells[:shown], Truncated: shown < len(cells) || rows.CutBy != ""}
	if result.Truncated {
		result.Note = fmt.Sprintf("Cut after %d rows. Aggregate, select less, page with OFFSET, or give limit (up to 1,000 rows and %d bytes).", shown, maxQueryBytes)
	}
	result.Note = sentences(t.indexProblem(ctx), result.Note)
	return result, nil
}

// viewSchema reads the views from the index itself, so it is never out of date.
func (t Trading) viewSchema() Resource {
	const preface = "-- The views that the query tool reads, in SQLite's dialect. Addresses and hashes are\n" +
		"-- lower-case 0x text, native ETH is the zero address, and times are Unix seconds.\n" +
		"-- Token amounts are exact decimal text in base units. The tables beneath are private.\n"
	return Resource{
		URI: schemaURI, Name: "schema", MIMEType: "text/plain",
		Description: "The SQL views of the index, with notes on their columns.",
		Read: func(ctx context.Context) (string, error) {
			views, err := t.Store.Query(ctx, `SELECT sql FROM sqlite_schema WHERE type = 'view' AND name GLOB 'v_*' ORDER BY name`, store.QueryLimits{})
			var out strings.Builder
			out.WriteString(preface)
			for _, view := range views.Values {
				fmt.Fprintf(&out, "\n%s;\n", view[0])
			}
			return out.String(), err
		},
	}
}
