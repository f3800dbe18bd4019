package adapt

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// drive makes full-sized requests of an endpoint with a cap, and counts those refused.
func drive(c *Ceiling, requests int, limit, stated uint64) (refused int) {
	for range requests {
		if size := c.Size(); size > limit {
			c.Refused(size, stated)
			refused++
		} else {
			c.Served(size)
		}
	}
	return refused
}

func TestCeilingFindsACapAndNoticesItLifted(t *testing.T) {
	for _, stated := range []uint64{101, 10_000, 0} {
		c := NewCeiling(MaxSpan)
		assert.LessOrEqual(t, drive(c, 1000, 101, stated), 25, "stated %d", stated)
		assert.InDelta(t, 96, c.Size(), 5, "stated %d", stated)

		drive(c, maxPatience*2, MaxSpan, 0)
		assert.EqualValues(t, MaxSpan, c.Size(), "stated %d", stated)
	}
}

func TestCeilingIgnoresRefusalsOfRequestsAlreadyInFlight(t *testing.T) {
	c := NewCeiling(100)
	for range 4 {
		c.Refused(100, 0)
	}
	assert.EqualValues(t, 50, c.Size())
}

func TestDensityConvergesUnderAnUnstatedCap(t *testing.T) {
	d := NewDensity()
	refused, logs := 0, 0
	for range 200 {
		if blocks := d.Span(); blocks*2 > 1000 {
			d.Overflowed(blocks, 0, 0)
			refused++
		} else {
			d.Served(blocks, int(blocks*2))
			logs += int(blocks * 2)
		}
	}
	assert.Less(t, refused, 20)
	assert.Greater(t, logs/200, 550)
}

func TestDensityIsNotUpsetByPollsOfTheHead(t *testing.T) {
	d := NewDensity()
	d.Served(40, 100)
	assert.EqualValues(t, 2800, d.Span(), "a first look at the head sets the estimate")
	d.Served(3, 0)
	d.Served(3, 200)
	assert.EqualValues(t, 2800, d.Span())
}

func TestLimitTellsNoiseFromALimit(t *testing.T) {
	now := time.Unix(1e9, 0)
	l := NewLimit(time.Second, 0, Learnt{})
	for i := range 1000 {
		if now = now.Add(10 * time.Millisecond); i%60 == 0 {
			l.Throttled(now, 0)
		} else {
			l.Served(now, now, 1)
		}
	}
	assert.Zero(t, l.Rate)

	for range throttlesToLimit {
		l.Throttled(now, 0)
	}
	assert.Positive(t, l.Rate)
	start := now
	for l.Rate > 0 {
		now = now.Add(time.Second)
		l.Served(now, now, l.Rate*queueShare)
	}
	assert.InDelta(t, firstHold+(risesToFree-1)*step, now.Sub(start).Seconds(), 1, "a limit that is never hit again is dropped")
}

func TestALockoutLowersAStatedLimitOnlyIfWeWereUsingIt(t *testing.T) {
	for units, want := range map[float64]float64{2: 10, 8: 7.6} {
		now := time.Unix(1e9, 0)
		l := NewLimit(time.Second, 10, Learnt{})
		run := func(seconds int) {
			for range seconds {
				now = now.Add(time.Second)
				l.Served(now, now, units)
			}
		}
		run(600)
		for range 10 {
			l.Throttled(now, time.Minute)
		}
		assert.InDelta(t, want, l.Rate, 0.1)
		assert.Equal(t, l.Learnt, NewLimit(time.Second, 10, l.Learnt).Learnt)
		assert.EqualValues(t, 50, NewLimit(time.Second, 50, l.Learnt).Rate, "a newly stated limit wins")

		now = now.Add(loweredHold * time.Second)
		run(600)
		assert.EqualValues(t, 10, l.Rate)
	}
}
