// Package settings resolves flags, variables and defaults the same way for
// every command: a flag wins over HOOKLINE_X, which wins over Zerohook's name.
package settings

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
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
	if path := cmp.Or(c.File, Get("CHAIN_FILE")); path != "" {
		var err error
		if profile, err = chain.LoadProfile(path); err != nil {
			return nil, err
		}
	}
	if urls := cmp.Or(c.RPC, Get("RPC_URLS")); urls != "" {
		profile.RPCURLs = strings.Fields(strings.ReplaceAll(urls, ",", " "))
	}
	return profile, nil
}

// IndexPath is the index's file. Its default is the same in any working directory.
func (c Chain) IndexPath(p *chain.Profile) (string, error) {
	if path := cmp.Or(c.DB, Get("DB")); path != "" {
		return filepath.Abs(path)
	}
	dir, err := dataDir()
	if err != nil {
		return "", fmt.Errorf("no data directory for the index (%w); set HOOKLINE_DB", err)
	}
	return filepath.Join(dir, "hookline", fmt.Sprintf("%d.db", p.ChainID)), nil
}

// LedgerPath is the spend ledger's file. Its default sits beside the index but
// is named after the chain, so that neither "rm index.db*" nor a new index in
// the same folder resets a cap.
func (c Chain) LedgerPath(p *chain.Profile) (string, error) {
	index, indexErr := c.IndexPath(p)
	named := Get("LEDGER_FILE")
	if named == "" {
		return filepath.Join(filepath.Dir(index), fmt.Sprintf("ledger-%d.sqlite", p.ChainID)), indexErr
	}
	path, err := filepath.Abs(named)
	if err == nil && path == index {
		err = fmt.Errorf("the ledger and the index are both %s; give the ledger a file of its own", path)
	}
	return path, err
}

func dataDir() (string, error) {
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%: too large to roam
	case "darwin":
		return os.UserConfigDir() // ~/Library/Application Support
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}
