package progress

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/store"
)

func TestTheLineGivesRateAndTimeLeft(t *testing.T) {
	now := time.Now()
	at := func(seconds int, swapsFrom, poolsFrom, logs uint64) sample {
		return sample{now.Add(time.Duration(seconds) * time.Second), store.Status{
			HeadBlock: 999, HeadTime: 1, CheckedAt: now, Pools: 3, Hooks: 2, Swaps: 7,
			Coverage: store.Coverage{
				store.Swaps: {{From: swapsFrom, To: 999}}, store.V4Pools: {{From: poolsFrom, To: 999}}, store.V3Pools: {{To: 999}},
				store.V3Swaps: {{To: 999}},
			},
		}, logs}
	}
	start := at(0, 900, 900, 0)
	assert.Equal(t, "block 999 | swaps 50% | pools 20% | 400 logs/s | 1m20s left", measure(start, at(10, 500, 800, 4000)).String())
	assert.Equal(t, "block 999 | swaps 50% | pools 10% | 400 logs/s", measure(start, at(10, 500, 900, 4000)).String())
	assert.Equal(t, "block 999 | following | 3 pools | 2 hooks | 7 swaps | 0 logs/s", measure(start, at(10, 0, 0, 0)).String())
}

func TestLogRecordsGoAboveTheLine(t *testing.T) {
	var out bytes.Buffer
	d := &Display{out: &out, width: func() int { return 6 }}
	d.draw("block 1")
	_, err := d.Write([]byte("warning\n"))
	assert.NoError(t, err)
	assert.Equal(t, clearLine+"block"+clearLine+"warning\nblock", out.String())
}
