package passport_test

import (
	"fmt"
	"math/big"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/passport/internal/privilege"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/uniswap"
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

// withFunctions is code that reads a slot and stops, before a dispatcher of so many functions.
func withFunctions(n int) string {
	code := "0x5f5400"
	for i := range n {
		code += fmt.Sprintf("63%08x14600057", 1<<24+i)
	}
	return code
}

func TestATokensPowersAreIncompleteAtALimit(t *testing.T) {
	const always, inSetter, onceSet, stylus = 0, 1, 2, "0xeff000"
	w, module := newWorld(t), common.Address{0x30}
	base, err := evm.NewMachine(w.client()).At(t.Context(), chain.Latest)
	require.NoError(t, err)
	artifact, err := devnet.Compile(t.Context(), "testdata/Hooks.sol:Asking")
	require.NoError(t, err)
	for name, c := range map[string]struct {
		when     int
		code     string
		complete bool
	}{
		"within the limits":              {always, withFunctions(200), true},
		"too many functions":             {always, withFunctions(201), false},
		"transfers that cannot run":      {always, stylus, false},
		"a function that cannot run":     {inSetter, stylus, false},
		"an effect that cannot be tried": {onceSet, stylus, false},
	} {
		state, token := base.Fork(), common.Address{0x70}
		made, err := state.Call(t.Context(), evm.Tx{Data: slices.Concat(artifact.Creation, swap.Words(w.chain.Owner.Address, module, c.when))})
		require.NoError(t, err)
		state.SetCode(token, made.Output)
		state.SetCode(module, common.FromHex(c.code))
		found, err := privilege.Find(t.Context(), state, swap.Trader{Contracts: w.profile.Contracts},
			privilege.Subject{Token: token, Pool: w.manager(), Amount: big.NewInt(1e18)})
		require.NoError(t, err, name)
		assert.Equal(t, []bool{c.complete, !c.complete}, []bool{found.Complete(), found.Cut}, name)
	}
}

func TestAHooksPowersAreIncompleteAtALimit(t *testing.T) {
	w := newWorld(t)
	var hooks []common.Address
	for _, functions := range []int{200, 201} {
		module := common.Address{0x30, byte(functions)}
		w.setCode(module, withFunctions(functions))
		hooks = append(hooks, w.addHook(w.deploy("AskingHook", uniswap.BeforeSwap, w.manager(), module), usualPool).Key.Hooks)
	}
	w.run()
	assert.Empty(t, w.passport(hooks[0]).Behavior.NotMeasured)
	cut := w.passport(hooks[1])
	assert.Equal(t, []string{"some of its controllers' functions"}, cut.Behavior.NotMeasured)
	assert.Contains(t, ruleIDs(cut), "partly-measured")
	assert.Equal(t, passport.Match, cut.Pin.Status)
}
