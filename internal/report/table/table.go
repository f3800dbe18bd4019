// Package table prints rows for a terminal, a spreadsheet or a program. Any cell
// may hold a stranger's text, and stays data in all three.
package table

import (
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	pretty "github.com/jedib0t/go-pretty/v6/table"
	align "github.com/jedib0t/go-pretty/v6/text"

	"github.com/hookline/hookline/internal/text"
)

// Table is rows under a header. A cell is nil, a string, a list of strings, a
// bool, a number or a Figure.
type Table struct {
	Header []string
	Rows   [][]any
}

// Figure is a number that has been put in words, such as "$1.2M" or "unpriced".
// It aligns as numbers do.
type Figure string

// Add appends a row.
func (t *Table) Add(cells ...any) { t.Rows = append(t.Rows, cells) }

// Nullable is the cell for a value that may be missing.
func Nullable[T any](v *T) any {
	if v == nil {
		return nil
	}
	return *v
}

// NonZero is the cell for a value whose zero means missing.
func NonZero[T comparable](v T) any {
	var zero T
	if v == zero {
		return nil
	}
	return v
}

// maxPadding keeps one very long cell from widening every row. It overflows its column instead.
const maxPadding = 100

// WriteText prints aligned columns, numbers to the right. It cuts nothing, and
// prints no header if the table has none.
func (t Table) WriteText(w io.Writer) error {
	out := pretty.NewWriter()
	out.SetStyle(pretty.Style{Box: pretty.BoxStyle{PaddingRight: "  "}})
	out.SuppressTrailingSpaces()
	if t.Header != nil {
		out.AppendHeader(prettyRow(t.Header))
	}
	width := len(t.Header)
	for _, row := range t.Rows {
		out.AppendRow(prettyRow(row))
		width = max(width, len(row))
	}
	var columns []pretty.ColumnConfig
	for i, wordy := 0, t.wordyColumns(); i < width; i++ {
		column := pretty.ColumnConfig{Number: i + 1, WidthMax: maxPadding, WidthMaxEnforcer: func(cell string, _ int) string { return cell }}
		if !wordy[i] {
			column.Align, column.AlignHeader = align.AlignRight, align.AlignRight
		}
		columns = append(columns, column)
	}
	out.SetColumnConfigs(columns)
	if width == 0 {
		return nil
	}
	_, err := fmt.Fprintln(w, out.Render())
	return err
}

func prettyRow[T any](cells []T) (row pretty.Row) {
	for _, cell := range cells {
		row = append(row, spell(cell))
	}
	return row
}

// wordyColumns finds the columns that hold anything but numbers.
func (t Table) wordyColumns() map[int]bool {
	wordy := map[int]bool{}
	for _, row := range t.Rows {
		for i, cell := range row {
			if _, figure := cell.(Figure); !wordy[i] && !figure && cell != nil {
				wordy[i] = !number.MatchString(spell(cell))
			}
		}
	}
	return wordy
}

// number also matches the exact amounts that the index gives as text.
var number = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?$`)

func spellAll[T any](cells []T) []string {
	spelled := make([]string, len(cells))
	for i, cell := range cells {
		spelled[i] = spell(cell)
	}
	return spelled
}

// spell writes a cell on one line, with no control characters.
func spell(cell any) string {
	switch v := cell.(type) {
	case nil:
		return ""
	case []string:
		return spell(strings.Join(v, " "))
	case float64:
		if size := math.Abs(v); size == 0 || size >= 1e-6 && size < 1e21 {
			return strconv.FormatFloat(v, 'f', -1, 64)
		}
	}
	return text.Sanitize(fmt.Sprint(cell), math.MaxInt)
}
