package main

import (
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/indextest"
)

func TestDoctorFindsAFeedOfAnotherToken(t *testing.T) {
	c := devnettest.Isolated(t)
	feed, err := c.NewFeed(t.Context(), 8)
	require.NoError(t, err)
	require.NoError(t, c.SetFeed(t.Context(), feed, big.NewInt(180e8), 0))
	p := &patient{t, c, *c.Profile, cmdtest.NewEnv(t), indextest.Build(t, c)}
	p.profile.PriceFeeds = map[common.Address]common.Address{c.Tokens["NVDA"].Address: feed, c.Tokens["TSLA"].Address: feed}
	assert.Regexp(t, `(?s)1 agree with their token's pools.*Warnings.*the pools of TSLA stand at \$[34]\d\d.* says \$180`, p.examine().Stdout)
}
