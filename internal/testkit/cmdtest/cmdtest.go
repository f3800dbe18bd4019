// Package cmdtest runs the project's built commands in tests, cut off from the
// user's settings, data and network endpoints.
package cmdtest

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
)

var builds sync.Map // command name -> func() (string, error)

// Build returns the path of a command, such as "mcp", built from the present
// source. All test packages share one copy, which go build relinks only if it
// is out of date.
func Build(t testing.TB, name string) string {
	t.Helper()
	once, _ := builds.LoadOrStore(name, sync.OnceValues(func() (string, error) { return build(name) }))
	path, err := once.(func() (string, error))()
	require.NoError(t, err)
	return path
}

func build(name string) (string, error) {
	env, err := exec.Command("go", "env", "GOMOD", "GOEXE").Output()
	if err != nil {
		return "", fmt.Errorf("go env: %w", err)
	}
	module, suffix, _ := strings.Cut(string(env), "\n")
	root := filepath.Dir(module)
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("hookline-test-%d-%.6x", os.Getuid(), sha256.Sum256([]byte(root))))
	if err := errors.Join(os.MkdirAll(dir, 0o700), watchSource(root)); err != nil {
		return "", err
	}
	path := filepath.Join(dir, name+strings.TrimSpace(suffix))
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	compile := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "./cmd/"+name)
	compile.Dir = root
	if out, err := compile.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", name, err, out)
	}
	return path, nil
}

// watchSource lists the module's folders. go test notes what a test reads, so it
// then reuses no result from before a change to a command that was only run.
func watchSource(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && (entry.Name()[0] == '.' || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return err
	})
}

var ourVariable = regexp.MustCompile(`^(HOOKLINE|ZHOOK|HOOD_MCP|ROBINHOOD_CHAIN)_`)

// Env is the environment of the commands in one test.
type Env []string

// NewEnv has an empty data folder, and a chain profile whose endpoint fails the
// test if it is ever called.
func NewEnv(t testing.TB) Env {
	tripwire := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		t.Error("a command called the chain, in a test that gave it none")
		w.WriteHeader(http.StatusBadRequest)
	}))
	t.Cleanup(tripwire.Close)
	profile := chain.Robinhood()
	profile.RPCURLs, profile.SourcifyURL, profile.BlockscoutURL = []string{tripwire.URL}, "", ""
	content, err := json.Marshal(profile)
	require.NoError(t, err)
	return Env(slices.DeleteFunc(os.Environ(), ourVariable.MatchString)).With(
		"XDG_DATA_HOME="+t.TempDir(),
		"HOOKLINE_CHAIN_FILE="+WriteFile(t, "chain.json", string(content)),
		"HOOKLINE_RELAY_URL="+tripwire.URL, "HOOKLINE_NEAR_URL="+tripwire.URL,
	)
}

// With adds or replaces variables, each spelled NAME=value.
func (e Env) With(variables ...string) Env { return slices.Concat(e, variables) }

// Command prepares a command, which is killed if it outlives the test.
func (e Env) Command(t testing.TB, name string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Build(t, name), args...)
	cmd.Env = e
	return cmd
}

// Result is how a command ended.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Run runs a command to its end, with no input.
func (e Env) Run(t testing.TB, name string, args ...string) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := e.Command(t, name, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		require.NoError(t, err)
	}
	return Result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// WriteFile writes a file in a new temporary folder and returns its path.
func WriteFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
