package cli

import (
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUnfilledPlaceholders(t *testing.T) {
	for _, value := range []string{
		"${user_config.ledger}", "${input:key}", "${HOME}/ledger", "${X:-}", "$HOME/ledger", "$LEDGER", "$env:APPDATA\\x", "$(pwd)/x",
		"%APPDATA%\\ledger", "%DB_PATH%", "{{ledger}}", "{{ .Values.key }}", "{env:KEY}", "{user_config.ledger}", "<path to ledger>",
		"https://rpc.example/$KEY", "https://a.example,$RPC", "https://rpc.example/%API_KEY%", "https://rpc.example/YOUR_API_KEY",
		"/data/ledger-$USER.sqlite", " undefined ", "null",
	} {
		assert.True(t, unfilled(value), value)
	}
	for _, value := range []string{
		"", "/home/you/ledger.sqlite", "~/ledger", `\\host\c$\ledger`, "/data/100%/x", "pa$$word-with-a$ign",
		"https://user:p%C3%A9%40@rpc.example/k", "http://[::1]:8545", `{"$schema": "x", "payments": {"recipients": []}}`,
	} {
		assert.False(t, unfilled(value), value)
	}
}

func TestPlaceholdersAreNamedWithoutTheirValues(t *testing.T) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.StringSlice("rpc", nil, "")
	require.NoError(t, refusePlaceholders(flags, []string{"PS1=${debian_chroot}", "HOOKLINE_DB=/x"}))
	require.NoError(t, flags.Parse([]string{"--rpc", "$RPC"}))
	err := refusePlaceholders(flags, []string{"ZHOOK_RPC_URLS=https://a/SECRET,${b}", "HOOD_MCP_NETWORK=%NET%"})
	assert.ErrorContains(t, err, "ZHOOK_RPC_URLS, HOOD_MCP_NETWORK, --rpc: a placeholder")
	assert.NotContains(t, err.Error(), "SECRET")
}
