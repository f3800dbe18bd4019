package ledger

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/policy"
)

const (
	racerLedger = "LEDGER_TEST_RACER_LEDGER"
	raceCap     = 150 // dollars, of which a Zerohook ledger has spent 30
)

// TestMain lets the test binary stand in for a server that shares a ledger: it
// tries to spend a dollar for each line that it reads.
func TestMain(m *testing.M) {
	path := os.Getenv(racerLedger)
	if path == "" {
		os.Exit(m.Run())
	}
	l, err := Open(path)
	if err != nil {
		panic(err)
	}
	fmt.Println("up")
	for requests := bufio.NewScanner(os.Stdin); requests.Scan(); {
		_, err := spend(l, swapOf(1), raceCap*policy.Dollar)
		fmt.Println(err)
	}
}

// race sends requests to a new process and returns its answers. With a delay,
// it kills the process that long into the last request.
func race(t *testing.T, path string, requests int, killAfter time.Duration) (answers []string) {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), racerLedger+"="+path)
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if !assert.NoError(t, inErr) || !assert.NoError(t, outErr) || !assert.NoError(t, cmd.Start()) {
		return nil
	}
	lines := bufio.NewScanner(stdout)
	lines.Scan()
	for i := range requests {
		fmt.Fprintln(stdin)
		if i == requests-1 && killAfter > 0 {
			time.Sleep(killAfter)
			assert.NoError(t, cmd.Process.Kill())
		}
		if lines.Scan() {
			answers = append(answers, lines.Text())
		}
	}
	_ = stdin.Close()
	_ = cmd.Wait() // a killed process has no exit status worth reading
	return answers
}

func TestProcessesKilledWhileRacingCannotOverspend(t *testing.T) {
	path, original := zerohookLedger(t, 30)
	var (
		handedOut, unanswered atomic.Int64
		group                 sync.WaitGroup
	)
	for seat := range uint64(4) {
		group.Go(func() {
			random := rand.New(rand.NewPCG(seat, 1))
			for _, requests := range []int{1, 4, 5, 10, 10, 20} { // the first kill lands in the takeover
				answers := race(t, path, requests, time.Duration(1+random.IntN(4000))*time.Microsecond)
				unanswered.Add(int64(requests - len(answers)))
				for _, answer := range answers {
					if answer == "<nil>" {
						handedOut.Add(1)
					} else {
						assert.Contains(t, answer, "Daily cap: <nil>", "only a full cap may refuse")
					}
				}
			}
		})
	}
	group.Wait()

	l := openAt(t, path)
	recorded := int64(spent(t, l)) - 30
	t.Logf("of 200 requests %d were handed out, %d recorded and %d cut short", handedOut.Load(), recorded, unanswered.Load())
	assert.EqualValues(t, raceCap-30, recorded)
	assert.LessOrEqual(t, handedOut.Load(), recorded)
	assert.GreaterOrEqual(t, handedOut.Load()+unanswered.Load(), recorded, "only a killed request is recorded and not answered")
	log, err := l.Decisions(ctx, Allowed, time.Time{}, 1000)
	require.NoError(t, err)
	assert.Len(t, log, int(recorded))
	assertHolds(t, path+".zerohook", original)
	assert.NoFileExists(t, path+".zerohook.2")
	assert.True(t, strings.HasPrefix(race(t, path, 1, 0)[0], "refused"))
}
