package explorer_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/internal/text"
)

func TestAnUpgradeOfUSDGOrTheBeaconShows(t *testing.T) {
	t.Parallel()
	c := devnettest.Start(t)
	path := indextest.Build(t, c)
	m := market{site: serve(t, path, c.Profile), Chain: c}
	present := map[string]string{}
	for range 2 {
		for _, token := range []string{"USDG", "NVDA"} {
			implementation, err := c.UpgradeToken(t.Context(), c.Tokens[token].Address)
			require.NoError(t, err)
			present[token] = text.Hex(implementation)
		}
		require.NoError(t, c.Advance(t.Context(), 5*time.Minute))
		indextest.Update(t, c, path)
	}

	usdg := []string{"The code of usdg has changed", "It now runs " + present["USDG"]}
	beacon := []string{"The code of stockTokenBeacon has changed", "It now runs " + present["NVDA"], "indexer pin accept " + text.Hex(c.Profile.StockTokens.Beacon)}
	m.expect(t, http.StatusOK, map[string][]string{m.token("USDG"): usdg, m.token("TSLA"): beacon, "/status": append(usdg, beacon...)})
	assert.NotContains(t, m.get(t, m.token("WETH")).words(), "has changed")
	assert.Equal(t, "/hooks/"+text.Hex(c.Tokens["USDG"].Address), m.get(t, "/search?q="+present["USDG"]).path)
}
