// Package toolchain installs and runs the npm packages behind the local chain:
// the node, the Solidity compiler and Uniswap's published contracts.
package toolchain

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

//go:embed npm/*/package.json npm/*/package-lock.json
var manifests embed.FS

// Set names a group of packages that is installed as a whole.
type Set string

const (
	// Core holds anvil, solc and the published contracts.
	Core Set = "core"
	// Clients holds the SDKs that tests check our output with. It is large, and the demo never needs it.
	Clients Set = "clients"
	// Payments holds the payment providers' published types, which tests check our traffic against.
	Payments Set = "payments"
)

// ErrNoNode means that Node.js or npm is not on PATH.
var ErrNoNode = errors.New("the local chain needs Node.js 20 or later, with npm, on PATH: see https://nodejs.org")

// Install returns the set's node_modules directory in the user's cache, installing it on first use.
func Install(ctx context.Context, set Set) (string, error) {
	if _, err := exec.LookPath("node"); err != nil {
		return "", ErrNoNode
	}
	dir, err := cached(ctx, set.folder(), func(tmp string) error {
		return set.installInto(ctx, tmp)
	})
	if err != nil {
		return "", fmt.Errorf("install the local chain's npm packages: %w", err)
	}
	return filepath.Join(dir, "node_modules"), nil
}

// Installed reports whether Install has nothing to download.
func Installed(set Set) bool {
	dir, err := cachePath(set.folder())
	return err == nil && exists(dir)
}

// Anvil returns the path of the anvil binary for this machine.
func Anvil(ctx context.Context) (string, error) {
	modules, err := Install(ctx, Core)
	if err != nil {
		return "", err
	}
	path := filepath.Join(modules, anvilFile(runtime.GOOS, runtime.GOARCH))
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("npm installed no anvil for %s/%s: %w", runtime.GOOS, runtime.GOARCH, err)
	}
	return path, nil
}

func anvilFile(goos, goarch string) string {
	if goos == "windows" {
		return "@foundry-rs/anvil-win32-" + goarch + "/bin/anvil.exe"
	}
	return "@foundry-rs/anvil-" + goos + "-" + goarch + "/bin/anvil"
}

func (s Set) manifest(name string) []byte {
	data, err := manifests.ReadFile("npm/" + string(s) + "/" + name)
	if err != nil {
		panic(err) // the files are embedded, so only an unknown Set gets here
	}
	return data
}

func (s Set) folder() string { return "npm-" + string(s) + "-" + s.version() }

// version changes whenever npm would install something else.
func (s Set) version() string {
	return digest(s.manifest("package-lock.json"), []byte(runtime.GOOS+"/"+runtime.GOARCH))
}

func (s Set) installInto(ctx context.Context, dir string) error {
	npm, err := exec.LookPath("npm")
	if err != nil {
		return ErrNoNode
	}
	for _, name := range []string{"package.json", "package-lock.json"} {
		if err := os.WriteFile(filepath.Join(dir, name), s.manifest(name), 0o644); err != nil {
			return err
		}
	}
	cmd := exec.CommandContext(ctx, npm, "ci", "--ignore-scripts", "--include=optional", "--no-audit", "--no-fund", "--loglevel=error")
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("npm ci: %w: %s", err, bytes.Join(bytes.Fields(out), []byte(" ")))
	}
	return nil
}

// cached returns a directory of the user's cache, which fill makes the first time.
// Test packages run as parallel processes: one fills it under a lock while the rest wait,
// and the rename at the end means that a killed process leaves nothing half made.
func cached(ctx context.Context, name string, fill func(tmp string) error) (string, error) {
	dir, err := cachePath(name)
	if err != nil {
		return "", err
	}
	if exists(dir) {
		return dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return "", err
	}
	defer lock.Close()
	if exists(dir) {
		return dir, nil
	}
	tmp := dir + ".tmp"
	if err := errors.Join(os.RemoveAll(tmp), os.Mkdir(tmp, 0o755)); err != nil {
		return "", err
	}
	defer os.RemoveAll(tmp)
	if err := fill(tmp); err != nil {
		return "", err
	}
	return dir, os.Rename(tmp, dir)
}

func cachePath(name string) (string, error) {
	root, err := os.UserCacheDir()
	return filepath.Join(root, "hookline", "devnet", name), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func digest(parts ...[]byte) string {
	sum := sha256.Sum256(bytes.Join(parts, []byte{0}))
	return fmt.Sprintf("%x", sum[:10])
}
