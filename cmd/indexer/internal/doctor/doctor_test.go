package doctor

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/chain"
)

// The rest is tested through the built command, in cmd/indexer.

func TestLittleSpaceWarnsAndNoneFails(t *testing.T) {
	for free, want := range map[uint64]Status{0: Failure, 199e6: Failure, 200e6: Warning, 4.9e9: Warning, 5e9: Passed} {
		assert.Equal(t, want, judgeSpace("/data", free).Status, free)
	}
}

func TestALaggingEndpointOrAWrongClock(t *testing.T) {
	e := exam{endpointFacts: endpointFacts{chainHead: 10_000}}
	for _, c := range []struct {
		block  uint64
		age    time.Duration
		status Status
		detail string
	}{
		{9_992, 0, Passed, "block 9992"},
		{9_000, 0, Failure, "1,000 blocks behind"},
		{10_000, time.Hour, Warning, " old"},
		{10_000, -time.Hour, Warning, "from now"},
	} {
		check := e.judgeHead(chain.Diagnosis{Head: chain.Header{Number: c.block, Time: uint64(time.Now().Add(-c.age).Unix())}})
		assert.Equal(t, c.status, check.Status, c)
		assert.Contains(t, check.Detail, c.detail)
	}
}

func TestAnEndpointThatServesOnlyLogs(t *testing.T) {
	at := func(block uint64) chain.Diagnosis {
		return chain.Diagnosis{Head: chain.Header{Number: block, Time: uint64(time.Now().Unix())}, LogRange: narrowRange}
	}
	down := chain.Diagnosis{Err: errors.New("refused")}
	for name, c := range map[string]struct {
		reads, logs chain.Diagnosis
		failures    int
	}{
		"a few blocks ahead":       {at(10_000), at(10_003), 0},
		"far ahead":                {at(9_000), at(10_000), 1},
		"down":                     {at(10_000), down, 0},
		"no stand-in for the rest": {down, at(10_000), 1},
	} {
		e := exam{profile: &chain.Profile{RPCURLs: []string{"reads"}, LogURLs: []string{"logs"}}}
		assert.Equal(t, c.failures, newReport(e.judgeEndpoints(endpoints{c.reads, c.logs})).Failures, name)
	}
}
