//go:build unix

package main

import (
	"bufio"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/fakechain"
)

// listening starts a command on a free port and returns the address that it logs.
// stop requires that SIGTERM ends it cleanly.
func (s service) listening(args ...string) (site string, stop func()) {
	cmd := s.Command(s.t, "indexer", append(args, "--listen", "0")...)
	stderr, err := cmd.StderrPipe()
	require.NoError(s.t, err)
	require.NoError(s.t, cmd.Start())
	logged := regexp.MustCompile(`msg=listening .*url=(\S+)`)
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if match := logged.FindStringSubmatch(lines.Text()); match != nil {
			return match[1], func() {
				require.NoError(s.t, cmd.Process.Signal(syscall.SIGTERM))
				rest, _ := io.ReadAll(stderr)
				require.NoError(s.t, cmd.Wait(), string(rest))
			}
		}
	}
	require.FailNow(s.t, "the command ended before it listened")
	return "", nil
}

func (s service) get(address, host string) (int, string) {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, address, nil)
	require.NoError(s.t, err)
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return response.StatusCode, string(body)
}

func TestServeAndRunListen(t *testing.T) {
	t.Parallel()
	s := newService(t, fakechain.Config{Blocks: 2000, Pools: 30, Swaps: 500}, fakechain.Faults{})
	reader, stopReader := s.listening("serve", "--allow-host", "Hooks.Example")
	code, _ := s.get(reader+"/healthz", "")
	assert.Equal(t, http.StatusServiceUnavailable, code)
	for host, want := range map[string]int{"localhost": 200, "hooks.example:443": 200, "other.example": 403} {
		code, _ := s.get(reader, host)
		assert.Equal(t, want, code, host)
	}
	assert.NoFileExists(t, s.db)

	bound, err := url.Parse(reader)
	require.NoError(t, err)
	taken := s.Run(t, "indexer", "run", "--listen", bound.Host)
	assert.Equal(t, 1, taken.Code)
	assert.Contains(t, taken.Stderr, "address already in use")

	writer, stopWriter := s.listening("run")
	for _, site := range []string{writer, reader} {
		require.Eventually(t, func() bool {
			health, _ := s.get(site+"/healthz", "")
			_, page := s.get(site, "")
			return health == http.StatusOK && strings.Contains(page, `href="/hooks/0x`)
		}, time.Minute, 50*time.Millisecond)
		_, metrics := s.get(site+"/metrics", "")
		assert.Contains(t, metrics, "hookline_head_block 2000")
		assert.Equal(t, site == writer, strings.Contains(metrics, "hookline_rpc_requests_total"))
		assert.NotContains(t, metrics, rpcKey)
	}
	stopWriter()
	stopReader()

	once := s.Run(t, "indexer", "run", "--once", "--listen", "0")
	assert.Zero(t, once.Code, once.Stderr)
}
