package table

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/hookline/hookline/internal/text"
)

// WriteJSON prints an array with one object a row, keyed by the header. Unlike
// the other forms it keeps text exactly. A repeated name becomes name_2.
func (t Table) WriteJSON(w io.Writer) error {
	keys := distinct(t.Header)
	out := bufio.NewWriter(w)
	fmt.Fprint(out, "[")
	for n, row := range t.Rows {
		members := make([][]byte, len(row))
		for i, cell := range row {
			key, _ := json.Marshal(keys[i]) // a string always encodes
			value, err := json.Marshal(cell)
			if err != nil {
				return err
			}
			members[i] = fmt.Appendf(nil, "%s: %s", key, value)
		}
		if n > 0 {
			fmt.Fprint(out, ",")
		}
		fmt.Fprintf(out, "\n  {%s}", text.SanitizeJSON(bytes.Join(members, []byte(", "))))
	}
	if len(t.Rows) > 0 {
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out, "]")
	return out.Flush()
}

// WriteValue prints any value as indented JSON that is safe on a terminal.
func WriteValue(w io.Writer, v any) error {
	encoded, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s\n", text.SanitizeJSON(encoded))
	return err
}

func distinct(names []string) []string {
	keys, taken := make([]string, len(names)), map[string]bool{}
	for i, name := range names {
		keys[i] = name
		for n := 2; taken[keys[i]]; n++ {
			keys[i] = fmt.Sprintf("%s_%d", name, n)
		}
		taken[keys[i]] = true
	}
	return keys
}
