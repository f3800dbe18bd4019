package table

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// formulaStarts make a spreadsheet evaluate a cell. Some take the full-width forms too.
const formulaStarts = "=+-@＝＋－＠"

// WriteCSV prints the header and one line a row. Text that a spreadsheet would
// run gains a leading apostrophe; a negative number does not.
func (t Table) WriteCSV(w io.Writer) error {
	out := bufio.NewWriter(w)
	writeRecord(out, spellAll(t.Header))
	for _, row := range t.Rows {
		writeRecord(out, spellAll(row))
	}
	return out.Flush()
}

// writeRecord quotes more than encoding/csv does: a semicolon, at which some
// spreadsheets would start a new cell, and a lone empty field, which would
// otherwise be a blank line that readers skip.
func writeRecord(out io.Writer, fields []string) {
	for i, field := range fields {
		if first, _ := utf8.DecodeRuneInString(field); strings.ContainsRune(formulaStarts, first) && !number.MatchString(field) {
			field = "'" + field
		}
		if strings.ContainsAny(field, `",;`) || field == "" && len(fields) == 1 {
			field = `"` + strings.ReplaceAll(field, `"`, `""`) + `"`
		}
		fields[i] = field
	}
	fmt.Fprintln(out, strings.Join(fields, ","))
}
