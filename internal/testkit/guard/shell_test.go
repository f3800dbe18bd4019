//go:build unix

package guard

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/standin"
	"github.com/hookline/hookline/internal/text"
)

const patience = 2 * time.Minute

// shell is where a reader types one page's commands: a folder with a filled index
// and the files that the manual names, on the local chain and the providers' stand-ins.
type shell struct {
	t        *testing.T
	dir      string
	env      cmdtest.Env
	preamble string
	mcp      string // the URL that requests go to, once one has been made
}

func newShell(t *testing.T, c *devnet.Chain, index string) *shell {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"index.db":    index,
		"query.sql":   "SELECT * FROM v_hooks",
		"policy.json": read(t, "testdata/policy-v1.json"),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	// Go sends whatever is not for loopback to the proxy.
	tripwire := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a command tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(tripwire.Close)
	env := cmdtest.NewEnv(t).With(
		"HTTP_PROXY="+tripwire.URL, "HTTPS_PROXY="+tripwire.URL, "NO_PROXY=", "no_proxy=",
		"HOOKLINE_CHAIN_FILE="+devnettest.ProfileFile(t, c), "HOOKLINE_DB="+filepath.Join(dir, "index.db"),
		"WALLET="+text.Hex(c.Wallets[0].Address), "HOOK="+text.Hex(c.Hooks["proxy-1967"].Address),
	)
	for name, value := range standin.Start(t).Env() {
		env = env.With(name + "=" + value)
	}
	for _, command := range commands {
		env = env.With("PATH=" + filepath.Dir(cmdtest.Build(t, command)) + ":" + os.Getenv("PATH"))
	}
	return &shell{t: t, dir: dir, env: env}
}

func (s *shell) command(script string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "sh", "-ec", s.preamble+script)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.dir, s.env, time.Second
	return cmd
}

// run runs one of our commands. A server on stdio ends with its empty input.
func (s *shell) run(line string) {
	line = ours.ReplaceAllString(line, "${1}exec ${2}${3}") // so that signals reach it
	for _, server := range servers {
		if server.line.MatchString(line) && !strings.Contains(line, "--once") {
			_, stop := s.serve(line, server.ready)
			stop()
			return
		}
	}
	out, err := s.command(line).CombinedOutput()
	assert.NoError(s.t, err, "%s\n%s", line, out)
}

// serve starts a server, and returns its log once that holds the ready words.
func (s *shell) serve(line, ready string) (logged string, stop func()) {
	log, err := os.CreateTemp(s.dir, "log")
	require.NoError(s.t, err)
	defer log.Close()
	cmd := s.command(line)
	cmd.Stderr = log
	require.NoError(s.t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for ; !strings.Contains(logged, ready); logged = read(s.t, log.Name()) {
		select {
		case err := <-ended:
			s.t.Fatalf("%s: ended early: %v\n%s", line, err, read(s.t, log.Name()))
		case <-time.After(20 * time.Millisecond):
		}
	}
	return logged, func() {
		assert.NoError(s.t, cmd.Process.Signal(os.Interrupt), line)
		assert.NoError(s.t, <-ended, "%s\n%s", line, read(s.t, log.Name()))
	}
}

// request does what a curl line would, so that the tests need no curl.
func (s *shell) request(line string) {
	if s.mcp == "" {
		logged, stop := s.serve("exec mcp --tools trade,payments --http 0", "/api/mcp")
		s.t.Cleanup(stop)
		s.mcp = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(logged)
	}
	words, err := s.command(`curl() { printf '%s\0' "$@"; }; ` + line).Output()
	require.NoError(s.t, err, line)
	args := strings.Split(strings.TrimSuffix(string(words), "\x00"), "\x00")
	path, local := strings.CutPrefix(args[0], "localhost:8080/")
	contentType := ""
	if len(args) == 3 {
		contentType = map[string]string{"-d": "application/x-www-form-urlencoded", "--json": "application/json"}[args[1]]
	}
	require.True(s.t, local && (len(args) == 1 || contentType != ""), "teach this test how to run: %s", line)

	client := http.Client{Timeout: patience}
	var reply *http.Response
	if contentType == "" {
		reply, err = client.Get(s.mcp + "/" + path)
	} else {
		reply, err = client.Post(s.mcp+"/"+path, contentType, strings.NewReader(args[2]))
	}
	require.NoError(s.t, err, line)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(s.t, err, line)
	assert.Equal(s.t, http.StatusOK, reply.StatusCode, "%s\n%s", line, body)
}
