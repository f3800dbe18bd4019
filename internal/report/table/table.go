// Package table prints rows for a terminal, a spreadsheet or a program. Any cell
// may hold a stranger's text, and stays inert in all three.
package table

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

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
	var lines [][]string
	if t.Header != nil {
		lines = append(lines, spellAll(t.Header))
	}
	for _, row := range t.Rows {
		lines = append(lines, spellAll(row))
	}
	widths := map[int]int{}
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], min(uniseg.StringWidth(cell), maxPadding))
		}
	}
	wordy := t.wordyColumns()

	out := bufio.NewWriter(w)
	for _, line := range lines {
		for i, cell := range line {
			if padding := strings.Repeat(" ", max(0, widths[i]-uniseg.StringWidth(cell))); wordy[i] {
				line[i] = cell + padding
			} else {
				line[i] = padding + cell
			}
		}
		fmt.Fprintln(out, strings.TrimRight(strings.Join(line, "  "), " "))
	}
	return out.Flush()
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
