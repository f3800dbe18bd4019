package swapmath

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSqrtPriceAtKnownTicks(t *testing.T) {
	for tick, want := range map[int32]string{
		MinTick:     "4295128739",
		MinTick + 1: "4295343490",
		0:           "79228162514264337593543950336",
		MaxTick - 1: "1461373636630004318706518188784493106690254656249",
		MaxTick:     "1461446703485210103287273052203988822378723970342",
	} {
		got := SqrtPriceAt(tick)
		assert.Equal(t, want, got.Dec(), "tick %d", tick)
	}
}
