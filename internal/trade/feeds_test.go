package trade

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAnEquityFeedStopsForTheWeekend(t *testing.T) {
	friday := time.Date(2027, time.January, 8, 21, 0, 0, 0, time.UTC)
	for hours, closed := range map[int]bool{2: false, 4: true, 15: true, 50: true, 53: false} {
		assert.Equal(t, closed, closedSince(friday, friday.Add(time.Duration(hours)*time.Hour)), hours)
	}
	sunday := friday.Add(40 * time.Hour)
	assert.False(t, closedSince(sunday, sunday.Add(3*time.Hour)), "a feed that moves at the weekend has not stopped")
}
