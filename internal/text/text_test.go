package text_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/text"
)

func TestDecodeFollowsTheByteOrderMark(t *testing.T) {
	for name, raw := range map[string]string{
		"none":     "{é}",
		"UTF-8":    "\xEF\xBB\xBF{é}",
		"UTF-16LE": "\xFF\xFE{\x00\xE9\x00}\x00",
		"UTF-16BE": "\xFE\xFF\x00{\x00\xE9\x00}",
	} {
		got, err := text.Decode([]byte(raw))
		require.NoError(t, err, name)
		assert.Equal(t, "{é}", string(got), name)
	}
}

func TestReadFileRefusesPastItsLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	require.NoError(t, os.WriteFile(path, []byte("12345"), 0o600))
	got, err := text.ReadFile(path, 5)
	require.NoError(t, err)
	assert.Equal(t, "12345", string(got))
	_, err = text.ReadFile(path, 4)
	assert.ErrorContains(t, err, "limit of 4 bytes")
}

func TestUnmarshalJSONNamesTheCause(t *testing.T) {
	for input, want := range map[string]string{
		" ":                                   "empty",
		"{\n \"cap\": 1,\n}":                  "line 3, column 1: not valid JSON",
		`{"cap": "1"}`:                        "cap must be a whole number in range, not string",
		`{"cap": 1, }`:                        "remove the comma before it",
		`{"cap": 1} // a day`:                 "JSON has no comments",
		`[]`:                                  "the document must be an object, not array",
		`{"cap": 1, "CAP": 2}`:                `"CAP" is given twice`,
		`{"x": [{"a": 1}, {"b": 1, "b": 1}]}`: `"b" is given twice`,
	} {
		var v struct {
			Cap int `json:"cap"`
		}
		assert.ErrorContains(t, text.UnmarshalJSON([]byte(input), &v), want)
	}
	var v any
	assert.NoError(t, text.UnmarshalJSON([]byte(`{"a": {"a": 1}, "b": [{"a": 1}, {"a": 2}]}`), &v))
}

func TestSanitize(t *testing.T) {
	assert.Equal(t, "a b", text.Sanitize(" a\r\n\tb\n", 10))
	assert.Equal(t, "\uFFFD[31mUSD\uFFFDG\uFFFD", text.Sanitize("\x1b[31mUSD\u200bG\u202e", 20))
	assert.Equal(t, "NVIDIA • R", text.Sanitize("NVIDIA • R", 10))
	assert.Equal(t, "NVIDIA • …", text.Sanitize("NVIDIA • Ro", 10))
}

func TestAddressInAnyCase(t *testing.T) {
	const lower = "0x5fc5360d0400a0fd4f2af552add042d716f1d168"
	a, err := text.Address(strings.ToUpper(lower))
	require.NoError(t, err)
	assert.Equal(t, lower, text.Hex(a))
	for _, bad := range []string{"", lower[2:], lower[:41], lower + "0", lower[:41] + "g"} {
		_, err := text.Address(bad)
		assert.ErrorContains(t, err, "is not an address")
	}
}

func FuzzText(f *testing.F) {
	f.Add([]byte("\xFF\xFE{\x00}\x00"))
	f.Add([]byte(`{"a": [1, {"b": "\u001b"}]}`))
	f.Fuzz(func(t *testing.T, raw []byte) {
		shown := text.Sanitize(string(raw), 16)
		require.LessOrEqual(t, utf8.RuneCountInString(shown), 16)
		require.False(t, strings.ContainsFunc(shown, unicode.IsControl))
		if clean, err := text.Decode(raw); err == nil {
			var v any
			if err := text.UnmarshalJSON(clean, &v); err != nil {
				require.NotContains(t, err.Error(), "\n")
			}
		}
	})
}
