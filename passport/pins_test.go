package passport_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/uniswap"
)

func TestUpgradeBehindEachKindOfProxy(t *testing.T) {
	for _, name := range []string{"proxy-1967", "proxy-beacon", "proxy-1822", "proxy-nested", "proxy-nested-clone", "proxy-own-slot"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, name)
			hook := w.chain.Hooks[name]
			w.run()
			server := w.server()
			live := func() passport.Pin { return w.recheck(server, hook.Address).Hooks[hook.Address] }
			require.Equal(t, passport.Match, live().Status)

			upgraded, err := w.chain.UpgradeHook(t.Context(), hook, 40)
			require.NoError(t, err)
			pin := live()
			assert.Equal(t, passport.Changed, pin.Status, "with no indexer running")
			assert.Equal(t, pin.PinnedCodehash, pin.Codehash, "the codehash alone shows nothing")
			assert.Contains(t, pin.Reason, text.Hex(upgraded))

			w.after(2 * time.Hour)
			p := w.passport(hook.Address)
			assert.Equal(t, passport.Changed, p.Pin.Status)
			assert.Equal(t, new(40), p.Behavior.TakeBps, "probed again after the change")
			assert.Equal(t, "none", p.Source.Status, "the old code's source says nothing of the new")
			assert.Contains(t, ruleIDs(p), "code-changed")

			require.NoError(t, w.chain.Upgrade(t.Context(), hook.Address, hook.Implementation))
			w.restart()
			w.run()
			assert.Equal(t, passport.Changed, w.recheck(w.server(), hook.Address).Hooks[hook.Address].Status, "changing back restores nothing")

			require.NoError(t, w.accept(hook.Address))
			assert.Equal(t, passport.Match, live().Status, "a running server follows the acceptance")
			assert.NotContains(t, ruleIDs(w.passport(hook.Address)), "code-changed")
			assert.Equal(t, []string{"seen", "pinned", "changed", "changed", "accepted", "pinned"}, w.events(hook.Address))
			assert.Equal(t, []string{"code-changed", "code-changed"}, w.alerts())
		})
	}
}

func TestOlderBlockIsNoChangeToRemember(t *testing.T) {
	w := newWorld(t, "proxy-1967")
	hook, before := w.chain.Hooks["proxy-1967"], w.head().Number
	_, err := w.chain.UpgradeHook(t.Context(), hook, 40)
	require.NoError(t, err)
	w.run()

	server := w.server()
	check, err := server.Recheck(t.Context(), before, []common.Address{hook.Address})
	require.NoError(t, err)
	assert.Equal(t, passport.Changed, check.Hooks[hook.Address].Status)
	assert.Equal(t, passport.Match, w.recheck(server, hook.Address).Hooks[hook.Address].Status)
}

func TestReplacedCode(t *testing.T) {
	w := newWorld(t, "plain", "fee", "proxy-1167")
	library, empty := w.chain.HookAddress(0), w.chain.HookAddress(uniswap.BeforeSwap)
	w.setCode(library, "0x00")
	linked := w.deploy("UsesLibrary", uniswap.BeforeSwap, w.manager(), library)
	w.addHook(linked, usualPool)
	w.addHook(empty, usualPool)
	w.run()
	assert.Equal(t, passport.NoCode, w.standing(empty).Status)
	assert.ErrorContains(t, w.accept(empty), "nothing is deployed")
	p := w.passport(linked)
	assert.Equal(t, passport.Match, p.Pin.Status)
	assert.False(t, p.Proxy.Unresolved || p.Proxy.Upgradeable)
	assert.Contains(t, ruleIDs(p), "delegatecall")

	w.setCode(w.hook("plain"), "0x00")
	w.setCode(w.hook("fee"), "0x")
	w.setCode(w.chain.Hooks["proxy-1167"].Implementation, "0x00")
	w.setCode(library, "0x0000")
	w.setCode(empty, "0x00")
	hooks := []common.Address{w.hook("plain"), w.hook("fee"), w.hook("proxy-1167"), linked, empty}
	check := w.recheck(w.server(), hooks...)
	w.restart()
	w.run()
	for _, hook := range hooks {
		assert.Equal(t, passport.Changed, check.Hooks[hook].Status)
		assert.Equal(t, passport.Changed, w.standing(hook).Status)
	}
	assert.Len(t, w.alerts(), 4, "the empty address was never pinned")
}

func TestOpenZeppelinProxies(t *testing.T) {
	w := newWorld(t)
	first, second := w.deploy("Uups", 0, w.manager()), w.deploy("Uups", 0, w.manager())
	beacon := w.deploy("TwoFacedBeacon", 0, first)
	uups, beaconed := w.deploy("ZeppelinProxy", uniswap.BeforeSwap, first), w.deploy("ZeppelinBeaconProxy", uniswap.BeforeSwap, beacon)
	w.addHook(uups, usualPool)
	w.addHook(beaconed, usualPool)
	w.run()
	for _, hook := range []common.Address{uups, beaconed} {
		p := w.passport(hook)
		assert.Equal(t, passport.Match, p.Pin.Status)
		assert.Equal(t, text.Hex(first), valueOf(p.Proxy.Implementation))
		assert.False(t, p.Proxy.Unresolved || p.Proxy.Conflict, "the DELEGATECALL of upgradeToAndCall is explained")
	}

	require.NoError(t, w.chain.Transact(t.Context(), uups, "upgradeToAndCall(address,bytes)", second, []byte{}))
	require.NoError(t, w.chain.Transact(t.Context(), beacon, "tell(address,address)", beaconed, second))
	for _, pin := range w.recheck(w.server(), uups, beaconed).Hooks {
		assert.Equal(t, passport.Changed, pin.Status)
	}
}

func TestMisleadingAndUnresolvedProxies(t *testing.T) {
	w := newWorld(t, "proxy-1967", "proxy-own-slot", "plain")
	diamond := w.deploy("Diamond", uniswap.BeforeSwap, w.manager(), w.flatFee(0))
	w.addHook(diamond, usualPool)
	decoy := w.hook("fee")
	plant := func(hook common.Address, slot common.Hash) {
		require.NoError(t, w.chain.RPC(t.Context(), nil, "anvil_setStorageAt", hook, slot, common.BytesToHash(decoy[:])))
	}
	plant(w.hook("proxy-1967"), bytecode.SlotProxiable)
	plant(w.hook("proxy-own-slot"), bytecode.SlotImplementation)
	plant(w.hook("plain"), bytecode.SlotImplementation)
	require.NoError(t, w.chain.Mine(t.Context(), 1))
	w.run()

	for _, name := range []string{"proxy-1967", "proxy-own-slot", "plain"} {
		p := w.passport(w.hook(name))
		assert.Contains(t, ruleIDs(p), "proxy-conflict", name)
		assert.Equal(t, w.chain.Hooks[name].Implementation, common.HexToAddress(valueOf(p.Proxy.Implementation)), "%s: the code that really runs", name)
	}
	both := w.passport(w.hook("proxy-1967")).Proxy
	assert.Equal(t, both.Implementation, both.EIP1967Implementation)
	assert.Equal(t, text.Hex(decoy), valueOf(both.EIP1822Implementation))

	assert.True(t, w.standing(diamond).Unresolved)
	p := w.passport(diamond)
	assert.True(t, p.Proxy.Upgradeable && w.standing(diamond).Upgradeable)
	assert.Subset(t, ruleIDs(p), []string{"unresolved-delegatecall", "upgradeable"})
	assert.NotContains(t, ruleIDs(p), "replaceable-module", "a facet counts once")
	assert.Equal(t, []string{"1"}, w.column(`SELECT upgradeable FROM v_passports WHERE hook = ?`, text.Hex(diamond)))
	plant(diamond, bytecode.SlotImplementation)
	assert.Equal(t, passport.Changed, w.recheck(w.server(), diamond).Hooks[diamond].Status, "its standard slots are watched as a best guess")
}

func changedNames(check passport.Check) (names []string) {
	for _, pin := range check.ChangedContracts() {
		names = append(names, pin.Name)
	}
	return names
}

func TestUpgradeOfAProfileContract(t *testing.T) {
	for name, token := range map[string]string{"weth": "WETH", "usdg": "USDG", passport.StockTokenBeacon: "NVDA"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			early := w.server()
			require.Empty(t, changedNames(w.recheck(early)), "an empty index still trades")
			w.run()
			_, err := w.chain.UpgradeToken(t.Context(), w.chain.Tokens[token].Address)
			require.NoError(t, err)

			check := w.recheck(w.server())
			require.Equal(t, []string{name}, changedNames(check), "against the index's pin")
			assert.Equal(t, []string{name}, changedNames(w.recheck(early)), "against the process's first sight")
			w.after(time.Minute)
			assert.Equal(t, []string{"code-changed"}, w.alerts())

			address := check.ChangedContracts()[0].Address
			assert.False(t, check.ChangedContracts()[0].OwnCodeChanged)
			assert.Regexp(t, "Trading has stopped .*indexer pin accept "+text.Hex(address), w.column(`SELECT detail FROM alerts`)[0])
			require.NoError(t, w.accept(address))
			assert.Empty(t, changedNames(w.recheck(early)))
			assert.Equal(t, []string{"seen", "changed", "accepted"}, w.events(address))
		})
	}
}

func TestLaterFirstSightDoesNotOverruleAnEarlierOne(t *testing.T) {
	w := newWorld(t)
	server := w.server()
	w.recheck(server)
	_, err := w.chain.UpgradeToken(t.Context(), w.profile.Contracts.USDG.Address)
	require.NoError(t, err)
	w.run()
	assert.Equal(t, []string{"usdg"}, changedNames(w.recheck(server)))
}

func TestProfileOutranksPins(t *testing.T) {
	w := newWorld(t)
	contracts := &w.profile.Contracts
	status := func(name string) []string { return w.column(`SELECT status FROM v_pins WHERE contract = ?`, name) }
	right := contracts.Permit2.Codehash
	contracts.Permit2.Codehash = common.Hash{1}
	w.restart()
	w.run()
	assert.Equal(t, []string{"permit2"}, changedNames(w.recheck(w.server())))
	wrong := w.recheck(w.server()).ChangedContracts()[0]
	assert.True(t, wrong.OwnCodeChanged)
	assert.Contains(t, wrong.Cure, "edit permit2 in the chain profile")
	assert.Equal(t, []string{"new"}, status("permit2"))
	assert.ErrorContains(t, w.accept(contracts.Permit2.Address), "change the profile")

	contracts.Permit2.Codehash = right
	contracts.USDG.Implementation = w.hook("fee")
	assert.Equal(t, []string{"usdg"}, changedNames(w.recheck(w.server())))

	var err error
	contracts.USDG.Implementation, err = w.chain.UpgradeToken(t.Context(), contracts.USDG.Address)
	require.NoError(t, err)
	assert.Empty(t, changedNames(w.recheck(w.server())), "naming the new implementation needs no acceptance")
	w.restart()
	w.run()
	assert.Equal(t, []string{"match", "match"}, append(status("usdg"), status("permit2")...))
}

func TestContractNamedAsAHookGainsAndLosesNothing(t *testing.T) {
	w := newWorld(t)
	w.run()
	weth := w.profile.Contracts.WETH.Address
	w.date(w.index(uniswap.Pool{Protocol: uniswap.V4, Key: uniswap.PoolKey{Currency1: weth, TickSpacing: 1, Hooks: weth}}), 2*day)
	for range 2 {
		check := w.recheck(w.server(), weth)
		assert.Empty(t, changedNames(check))
		assert.Equal(t, passport.New, check.Hooks[weth].Status)
		w.after(time.Hour)
	}
}

func TestRecheckIsOneSmallRoundTrip(t *testing.T) {
	names := []string{"plain", "fee", "decoy", "proxy-1167", "proxy-1967", "proxy-beacon"}
	w := newWorld(t, names...)
	w.run()
	var hooks []common.Address
	for _, name := range names {
		hooks = append(hooks, w.hook(name))
	}
	var pools []uniswap.PoolKey
	for _, name := range names {
		pools = append(pools, w.chain.Hooks[name].Pools[0].Key)
	}
	server := w.server()
	w.recheck(server) // pays for the endpoint's own checks
	w.endpoint.Reset()
	_, err := server.Recheck(t.Context(), w.head().Number, hooks, pools...)
	require.NoError(t, err)
	counts := w.endpoint.Counts()
	assert.Equal(t, 1, counts.Requests)
	assert.Equal(t, map[string]int{"eth_call": 3}, counts.Methods, "one each for all codehashes, slots and beacons")
}

func TestEndpointFailureIsNeverNoCode(t *testing.T) {
	w := newWorld(t, "proxy-1967")
	hook := w.hook("proxy-1967")
	impatient := func() *passport.Inspector {
		c := fakechain.Connect(w.profile, chain.Options{Timeout: 100 * time.Millisecond}, w.endpoint)
		return passport.NewInspector(c, w.profile, w.store, w.options)
	}
	w.endpoint.SetFaults(fakechain.Faults{Down: true})
	_, err := impatient().CheckPins(t.Context())
	require.Error(t, err)
	_, err = impatient().RunProbes(t.Context())
	require.Error(t, err)
	_, err = impatient().Passport(t.Context(), hook)
	require.Error(t, err)
	assert.Empty(t, w.column(`SELECT status FROM v_pins`))

	w.endpoint.SetFaults(fakechain.Faults{Seed: 1, CallFailed: 0.05, Throttled: 0.05, Broken: 0.05, Shuffle: true})
	w.run()
	w.endpoint.SetFaults(fakechain.Faults{KeepState: 1})
	_, err = impatient().Recheck(t.Context(), w.head().Number-5, []common.Address{hook})
	require.Error(t, err, "pruned state is no change")
	assert.Equal(t, []string{"seen", "pinned"}, w.events(hook))
}

func TestAcceptRefusesAStranger(t *testing.T) {
	w := newWorld(t)
	err := w.accept(w.hook("fee"))
	require.ErrorContains(t, err, "neither the hook of an indexed pool")
	assert.False(t, strings.Contains(err.Error(), "\n"))
}
