// Package settings resolves flags, variables and defaults the same way for
// every command: a flag wins over HOOKLINE_X, which wins over Zerohook's name.
package settings

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hookline/hookline/chain"
)

// zerohookNames are the settings that are also read with the ZHOOK_ prefix.
var zerohookNames = []string{"RPC_URLS", "POLICY_FILE", "POLICY", "LEDGER_FILE", "POOLS_FILE", "DISCOVER_BLOCKS"}

// Get reads a variable by its name without the prefix. Empty means unset.
func Get(name string) string {
	value := strings.TrimSpace(os.Getenv("HOOKLINE_" + name))
	if value == "" && slices.Contains(zerohookNames, name) {
		return strings.TrimSpace(os.Getenv("ZHOOK_" + name))
	}
	return value
}

// Chain holds the flags that say which chain and which index to work on.
type Chain struct {
	DB, File, RPC string
}

// Bind declares --db, --chain and --rpc.
func (c *Chain) Bind(flags *pflag.FlagSet) {
	flags.StringVar(&c.DB, "db", "", "the index `file` (default $HOOKLINE_DB, or hookline/<chainId>.db in your data directory)")
	flags.StringVar(&c.File, "chain", "", "chain profile `file` (default $HOOKLINE_CHAIN_FILE, or Robinhood Chain)")
	flags.StringVar(&c.RPC, "rpc", "", "comma-separated RPC `URLs` (default $HOOKLINE_RPC_URLS, or the profile's)")
}

// Profile loads the chain profile and puts the chosen endpoints in it.
func (c Chain) Profile() (*chain.Profile, error) {
	profile := chain.Robinhood()
	path, err := expandHome(cmp.Or(c.File, Get("CHAIN_FILE")))
	if err != nil {
		return nil, err
	}
	if path != "" {
		if profile, err = chain.LoadProfile(path); err != nil {
			return nil, err
		}
	}
	if urls := cmp.Or(c.RPC, Get("RPC_URLS")); urls != "" {
		chosen := strings.Fields(strings.ReplaceAll(urls, ",", " "))
		// Zerohook's variable names endpoints for reads only, and those often have no logs.
		if c.RPC == "" && strings.TrimSpace(os.Getenv("HOOKLINE_RPC_URLS")) == "" {
			profile.LogURLs = slices.DeleteFunc(profile.RPCURLs, func(url string) bool { return slices.Contains(chosen, url) })
		}
		profile.RPCURLs = chosen
	}
	return profile, nil
}
