package passport

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClosedPoolIsProbedWhenItOpens(t *testing.T) {
	for _, opensAt := range []uint64{30 * minute, 2 * hour, 6 * hour, 3 * day} {
		p, now := &poolRecord{Probed: Restricted, Closed: true}, uint64(0)
		for now < opensAt {
			p.schedule(opensAt, false, now)
			now = p.row.Due
		}
		assert.LessOrEqual(t, now-opensAt, uint64(5*minute), "it opens after %d s", opensAt)
	}
}
