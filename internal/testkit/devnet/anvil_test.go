package devnet

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheNodeDiesWithAKilledParent(t *testing.T) {
	const role = "DEVNET_TEST_PARENT"
	if os.Getenv(role) != "" {
		node, err := startAnvil(t.Context(), 1337, time.Now())
		require.NoError(t, err)
		fmt.Println(node.url)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), role+"=1")
	stdin, err := parent.StdinPipe()
	require.NoError(t, err)
	defer stdin.Close()
	stdout, err := parent.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, parent.Start())
	url, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	listening := func() bool {
		conn, err := net.Dial("tcp", strings.TrimSpace(strings.TrimPrefix(url, "http://")))
		return err == nil && conn.Close() == nil
	}
	require.True(t, listening(), url)

	require.NoError(t, parent.Process.Kill())
	require.Error(t, parent.Wait())
	assert.Eventually(t, func() bool { return !listening() }, time.Minute, 20*time.Millisecond)
}
