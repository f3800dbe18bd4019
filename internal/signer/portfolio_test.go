package signer

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/internal/trade/portfolio"
)

func TestAPositionKeepsItsImpostorMark(t *testing.T) {
	var p Portfolio
	p.add(portfolio.Position{Symbol: "USDG", Balance: "5", Impostor: true})
	assert.Equal(t, []Position{{Symbol: "USDG", BalanceTokens: "5", Impostor: true}}, p.Positions)
}
