package settings

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/hookline/hookline/chain"
)

// Path is Get for a variable that names a file.
func Path(name string) (string, error) { return expandHome(Get(name)) }

// expandHome does what a shell would have: MCP clients start servers without one.
func expandHome(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("a path begins with ~: %w", err)
	}
	return filepath.Join(home, path[1:]), nil
}

// LimitsPath is where every command that uses an index keeps the rate limits that it learns.
func LimitsPath(index string) string { return filepath.Join(filepath.Dir(index), "rate-limits.json") }

// IndexPath is the index's file. Its default is the same in any working directory.
func (c Chain) IndexPath(p *chain.Profile) (string, error) {
	path, err := c.indexAsNamed(p)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

func (c Chain) indexAsNamed(p *chain.Profile) (string, error) {
	if path := cmp.Or(c.DB, Get("DB")); path != "" {
		return expandHome(path)
	}
	dir, err := dataDir()
	if err != nil {
		return "", fmt.Errorf("no data directory for the index (%w); set HOOKLINE_DB", err)
	}
	return filepath.Join(dir, fmt.Sprintf("%d.db", p.ChainID)), nil
}

// dataDir is Hookline's folder in the user's data directory.
func dataDir() (dir string, err error) {
	switch dir = os.Getenv("XDG_DATA_HOME"); {
	case filepath.IsAbs(dir):
	case runtime.GOOS == "windows":
		dir, err = os.UserCacheDir() // %LocalAppData%: too large to roam
	case runtime.GOOS == "darwin":
		dir, err = os.UserConfigDir() // ~/Library/Application Support
	default:
		dir, err = os.UserHomeDir()
		dir = filepath.Join(dir, ".local", "share")
	}
	if err == nil && !filepath.IsAbs(dir) {
		err = fmt.Errorf("%s is not an absolute path", dir)
	}
	return filepath.Join(dir, "hookline"), err
}
