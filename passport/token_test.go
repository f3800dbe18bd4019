package passport_test

import (
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/privilege"
	"github.com/hookline/hookline/passport/internal/swap"
)

func TestPowersOverADiamondToken(t *testing.T) {
	w := newWorld(t)
	token, minter := w.deploy("TokenFacet", 0), w.deploy("MintFacet", 0)
	for cutter, want := range map[common.Address][]privilege.Name{
		w.deploy("CutFacet", 0): {privilege.Mint, privilege.Upgrade}, {}: {privilege.Mint},
	} {
		diamond := w.deploy("DiamondToken", 0, w.chain.Owner.Address, token, minter, cutter)
		state, err := evm.NewMachine(w.client()).At(t.Context(), chain.Latest)
		require.NoError(t, err)
		found, err := privilege.Find(t.Context(), state, swap.Trader{Contracts: w.profile.Contracts},
			privilege.Subject{Token: diamond, Pool: w.manager(), Amount: big.NewInt(1e18)})
		require.NoError(t, err)
		assert.True(t, found.Held && found.Faceted)
		var names []privilege.Name
		for _, power := range found.Powers {
			names = append(names, power.Name)
			assert.Equal(t, w.chain.Owner.Address, power.Lever.Account)
		}
		assert.ElementsMatch(t, want, names)
	}
}
