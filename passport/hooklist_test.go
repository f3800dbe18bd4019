package passport

import (
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/index/trust"
)

const listedHook = `{"hook": {"address": "0x00000000000000000000000000000000000000Cc", "chainId": 7, "name": "A\u001b[2J", "auditUrl": "javascript:alert(1)"}, "flags": {}}`

func TestParseHooklist(t *testing.T) {
	want := []trust.Listing{{Address: common.HexToAddress("0xcc"), Name: "A\uFFFD[2J"}}
	for name, file := range map[string]string{
		"a list":                "[" + listedHook + "]",
		"one hook's file":       listedHook,
		"saved on Windows":      "\uFEFF[\r\n" + listedHook + "\r\n]\r\n",
		"a quoted chain id":     strings.Replace(listedHook, "7", `"7"`, 1),
		"the same hook twice":   "[" + listedHook + "," + listedHook + "]",
		"another chain's entry": `[{"hook": {"address": "odd", "chainId": 1}},` + listedHook + "]",
	} {
		got, _, err := parseHooklist([]byte(file), 7)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
	for file, cause := range map[string]string{
		``:                "empty",
		`[{"hook": {`:     "line 1",
		`[{"pool": 1}]`:   `entry 1: it has no "hook"`,
		`[{"hook": {}}]`:  `entry 1: it has no "chainId"`,
		`{"hooks": []}`:   `no "hook"`,
		`"hooklist.json"`: "must be a list",
		`[{"hook": {"address": "0x12", "chainId": 7}}]`: `entry 1: "0x12" is not an address`,
	} {
		_, _, err := parseHooklist([]byte(file), 7)
		assert.ErrorContains(t, err, cause)
	}
}

func TestAnOddHooklistEntryIsSkipped(t *testing.T) {
	for _, odd := range []string{
		`null`, `7`, `{"hook": []}`, `{"hook": {"chainId": "base"}}`, `{"hook": {"chainId": 7, "name": 5}}`,
		`{"hook": {"address": "0x12", "chainId": 7}}`, `{"hook": {"chainId": 1, "chainId": 7}}`,
	} {
		got, skipped, err := parseHooklist([]byte("["+odd+","+listedHook+"]"), 7)
		require.NoError(t, err, odd)
		assert.Len(t, got, 1, odd)
		assert.Len(t, skipped, 1, odd)
	}
}

func FuzzParseHooklist(f *testing.F) {
	f.Add([]byte(listedHook))
	f.Add([]byte("[" + listedHook + ", null]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		listings, _, _ := parseHooklist(data, 7)
		for _, l := range listings {
			assert.NotContains(t, l.Name+l.Description+l.AuditURL, "\x1b")
			assert.Regexp(t, `^$|^(?i:https?)://`, l.AuditURL)
		}
	})
}
