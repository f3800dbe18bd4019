package uniswap_test

import (
	"encoding/json"
	"math/big"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/uniswap"
)

var wallet = common.HexToAddress("0xabc")

func paperLeg(protocol uniswap.Protocol, fee uint32, from, to common.Address, in, out int64) uniswap.Leg {
	key := uniswap.PoolKey{Currency0: from, Currency1: to, Fee: fee, TickSpacing: 10}
	if from.Cmp(to) > 0 {
		key.Currency0, key.Currency1 = to, from
	}
	return uniswap.Leg{
		Pool: uniswap.Pool{Protocol: protocol, Key: key}, ZeroForOne: key.Currency0 == from,
		AmountIn: big.NewInt(in), AmountOut: big.NewInt(out),
	}
}

func TestUniswapsParserReadsOurCalldata(t *testing.T) {
	hooked := paperLeg(v4, uniswap.DynamicFee, usdg, nvda, 3000, 10_000)
	hooked.Pool.Key.Hooks = common.HexToAddress("0x80")
	plans := []uniswap.Plan{
		{TokenIn: usdg, TokenOut: nvda, Legs: []uniswap.Leg{hooked}},
		{TokenIn: eth, TokenOut: nvda, Legs: []uniswap.Leg{
			paperLeg(v4, 87, eth, usdg, 600, 1800), paperLeg(v3, 100, weth, usdg, 400, 1200), hooked,
		}},
		{TokenIn: nvda, TokenOut: eth, ExactOutput: true, Legs: []uniswap.Leg{
			paperLeg(v3, 3000, nvda, usdg, 4000, 1200), paperLeg(v4, 500, nvda, usdg, 6000, 1800),
			paperLeg(v3, 100, usdg, weth, 1200, 400), paperLeg(v4, 87, usdg, eth, 1800, 600),
		}},
	}
	arguments := []string{"testdata/parse.js"}
	for _, plan := range plans {
		arguments = append(arguments, hexutil.Encode(must(uniswap.Encode(plan, termsFor(plan, wallet, 100, 20)))(t).Data))
	}
	node := exec.CommandContext(t.Context(), "node", arguments...)
	node.Env, node.Stderr = append(os.Environ(), "NODE_PATH="+devnettest.NodeModules(t)), os.Stderr
	var parsed [][]string
	require.NoError(t, json.Unmarshal(must(node.Output())(t), &parsed))

	names := []string{new(big.Int).Lsh(common.Big1, 255).String(), "ALL", new(big.Int).Lsh(common.Big1, 127).String(), "ANY"}
	for name, address := range map[string]common.Address{
		"0": eth, "WETH": weth, "USDG": usdg, "NVDA": nvda, "ROUTER": {19: 2}, "WALLET": wallet, "INTEGRATOR": feeRecipient, "HOOK": {19: 0x80},
	} {
		names = append(names, text.Hex(address), name)
	}
	var got strings.Builder
	for _, lines := range parsed {
		got.WriteString(strings.NewReplacer(names...).Replace(strings.Join(lines, "\n")) + "\n\n")
	}
	want := must(text.ReadFile("testdata/parsed.txt", 1<<20))(t)
	assert.Equal(t, strings.TrimSpace(string(want)), strings.TrimSpace(got.String()))
}

func TestEncodeRefusesWhatItCannotKeepSafe(t *testing.T) {
	other := common.HexToAddress("0x777")
	for want, spoil := range map[string]func(*uniswap.Plan, *uniswap.Terms){
		"buys the token that it sells": func(p *uniswap.Plan, _ *uniswap.Terms) { p.TokenOut = eth },
		"has no legs":                  func(p *uniswap.Plan, _ *uniswap.Terms) { p.Legs = nil },
		"twice":                        func(p *uniswap.Plan, _ *uniswap.Terms) { p.Legs[1] = p.Legs[0] },
		"before buying it":             func(p *uniswap.Plan, _ *uniswap.Terms) { p.Legs = p.Legs[1:] },
		"after selling it":             func(p *uniswap.Plan, _ *uniswap.Terms) { p.Legs = append(p.Legs, paperLeg(v3, 100, weth, usdg, 1, 1)) },
		"sells its own output":         func(p *uniswap.Plan, _ *uniswap.Terms) { p.TokenOut = usdg },
		"never sells it":               func(p *uniswap.Plan, _ *uniswap.Terms) { p.Legs = append(p.Legs, paperLeg(v3, 100, usdg, other, 1, 1)) },
		"neither native ETH":           func(p *uniswap.Plan, _ *uniswap.Terms) { p.Legs[0].Pool.Protocol = v3 },
		"unknown protocol":             func(p *uniswap.Plan, _ *uniswap.Terms) { p.Legs[0].Pool.Protocol = 2 },
		"amounts must be from 1":       func(p *uniswap.Plan, _ *uniswap.Terms) { p.Legs[1].AmountIn = new(big.Int) },
		"leg's amounts":                func(p *uniswap.Plan, _ *uniswap.Terms) { p.Legs[1].AmountOut = nil },
		"sells 100, and the input":     func(_ *uniswap.Plan, t *uniswap.Terms) { t.MaxIn = big.NewInt(101) },
		"buys exactly 900":             func(p *uniswap.Plan, _ *uniswap.Terms) { p.ExactOutput = true },
		"cannot be the recipient":      func(_ *uniswap.Plan, t *uniswap.Terms) { t.Recipient = common.Address{19: 2} },
		"cannot be the fee recipient":  func(_ *uniswap.Plan, t *uniswap.Terms) { t.FeeBps, t.FeeRecipient = 1, eth },
		"leaves nothing":               func(_ *uniswap.Plan, t *uniswap.Terms) { t.FeeBps = 10_000 },
		"input must be from 1":         func(_ *uniswap.Plan, t *uniswap.Terms) { t.MaxIn = new(big.Int).Lsh(common.Big1, 127) },
		"minimum output":               func(_ *uniswap.Plan, t *uniswap.Terms) { t.MinOut = big.NewInt(-1) },
		"WETH is missing":              func(_ *uniswap.Plan, t *uniswap.Terms) { t.WETH = eth },
		"deadline is missing":          func(_ *uniswap.Plan, t *uniswap.Terms) { t.Deadline = 0 },
	} {
		plan := uniswap.Plan{TokenIn: eth, TokenOut: nvda, Legs: []uniswap.Leg{
			paperLeg(v4, 500, eth, usdg, 100, 300), paperLeg(v3, 500, usdg, nvda, 300, 900),
		}}
		terms := termsFor(plan, wallet, 50, 0)
		spoil(&plan, &terms)
		_, err := uniswap.Encode(plan, terms)
		assert.ErrorContains(t, err, want)
	}
}

func TestBeforeFeeIsTheLeastThatLeavesTheAmount(t *testing.T) {
	for _, fee := range []uint16{0, 1, 7, 50, 9999} {
		for net := int64(1); net < 25_000; net += 1 + net/500 {
			gross := uniswap.BeforeFee(big.NewInt(net), fee)
			require.Equal(t, net, uniswap.AfterFee(gross, fee).Int64())
			require.Equal(t, net-1, uniswap.AfterFee(gross.Sub(gross, common.Big1), fee).Int64())
		}
	}
}
