package server

import (
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAWindowReopensAfterAMinute(t *testing.T) {
	l, client, start := newLimiter(Limits{"read": 2}), netip.MustParseAddr("192.0.2.1"), time.Now()
	assert.Zero(t, l.take(client, "read", start))
	assert.Zero(t, l.take(client, "read", start.Add(10*time.Second)))
	assert.Equal(t, 40*time.Second, l.take(client, "read", start.Add(20*time.Second)))
	assert.Zero(t, l.take(client, "read", start.Add(time.Minute)))
}

func TestAFloodOfAddressesNeitherGrowsNorResetsTheTable(t *testing.T) {
	l, first, start := newLimiter(Limits{"read": 1}), netip.MustParseAddr("10.0.0.0"), time.Now()
	client := first
	for range maxWindows + 1000 {
		l.take(client, "read", start)
		client = client.Next()
	}
	assert.Equal(t, maxWindows+1, len(l.windows))
	assert.NotZero(t, l.take(first, "read", start))

	assert.Zero(t, l.take(client, "read", start.Add(window)))
	assert.Equal(t, 1, len(l.windows))
}
