package table

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func printed(t *testing.T, write func(io.Writer) error) string {
	var out strings.Builder
	require.NoError(t, write(&out))
	return out.String()
}

func TestTextAlignsByDisplayWidth(t *testing.T) {
	table := Table{Header: []string{"name", "amount", "usd"}}
	table.Add("比特币", "-18446744073709551616", Figure("unpriced"))
	table.Add("🚀e\u0301", int64(7), 2500000.5)
	table.Add("plain", nil, nil)
	assert.Equal(t, ""+
		"name                   amount        usd\n"+
		"比特币  -18446744073709551616   unpriced\n"+
		"🚀e\u0301                         7  2500000.5\n"+
		"plain\n", printed(t, table.WriteText))
}

func TestALongCellIsWholeAndWidensNoOtherRow(t *testing.T) {
	long := strings.Repeat("x", 500)
	assert.Equal(t, long+"  a\ny"+strings.Repeat(" ", 101)+"b\n", printed(t, Table{Rows: [][]any{{long, "a"}, {"y", "b"}}}.WriteText))
}

func BenchmarkText(b *testing.B) {
	var table Table
	for i := range 10_000 {
		table.Add(i, "0x5fc5360d0400a0fd4f2af552add042d716f1d168", 1.5, "USDG")
	}
	for b.Loop() {
		require.NoError(b, table.WriteText(io.Discard))
	}
}

func TestCSVDefusesFormulasButNotNumbers(t *testing.T) {
	for cell, want := range map[any]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1+1": "'-1+1", "@SUM(A1)": "'@SUM(A1)", "\t\r =1": "'=1", "＝1": "'＝1",
		"a;=1": `"a;=1"`, `a,"b"`: `"a,""b"""`, nil: `""`,
		"-340282366920938463463374607431768211455": "-340282366920938463463374607431768211455",
		int64(-5): "-5", -0.25: "-0.25", -1e-9: "-1e-09", 12e6: "12000000",
	} {
		assert.Equal(t, "'=h\n"+want+"\n", printed(t, Table{[]string{"=h"}, [][]any{{cell}}}.WriteCSV))
	}
}

func TestJSONKeepsEveryColumn(t *testing.T) {
	assert.Equal(t, "[]\n", printed(t, Table{Header: []string{"a"}}.WriteJSON))
	table := Table{[]string{"b", "a", "a"}, [][]any{{1, nil, []string{}}, {2, "x", true}}}
	assert.Equal(t, `[
  {"b": 1, "a": null, "a_2": []},
  {"b": 2, "a": "x", "a_2": true}
]
`, printed(t, table.WriteJSON))
}

func FuzzAnyTextStaysSanitize(f *testing.F) {
	for _, seed := range []string{"", "=cmd|' /C calc'!A0", "\x1b]0;title\a\x1b[2J", "\u009b31m\x7f", "\u202egnp\U000e0041", "a\r\nb,\"c\"", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		table := Table{[]string{s}, [][]any{{s}}}
		value := func(w io.Writer) error { return WriteValue(w, s) }
		for _, write := range []func(io.Writer) error{table.WriteText, table.WriteCSV, table.WriteJSON, value} {
			assert.Equal(t, -1, strings.IndexFunc(printed(t, write), func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }))
		}
		records, err := csv.NewReader(strings.NewReader(printed(t, table.WriteCSV))).ReadAll()
		require.NoError(t, err)
		require.Len(t, records, 2)
		assert.NotRegexp(t, `^\s*[=+@]`, records[1][0])

		var rows []map[string]string
		require.NoError(t, json.Unmarshal([]byte(printed(t, table.WriteJSON)), &rows))
		if utf8.ValidString(s) {
			assert.Equal(t, []map[string]string{{s: s}}, rows)
		}
	})
}
