package policy

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hookline/hookline/uniswap"
)

var router = profile.Contracts.UniversalRouter.Address

func leg(protocol uniswap.Protocol, sells, buys common.Address, fee uint32, hooks common.Address, in, out int64) uniswap.Leg {
	key := uniswap.PoolKey{Currency0: sells, Currency1: buys, Fee: fee, TickSpacing: 10, Hooks: hooks}
	if sells.Cmp(buys) > 0 {
		key.Currency0, key.Currency1 = buys, sells
	}
	pool := uniswap.Pool{Protocol: protocol, Key: key}
	if protocol == uniswap.V3 {
		pool.Address = common.BytesToAddress(key.ID().Bytes())
	}
	return uniswap.Leg{Pool: pool, ZeroForOne: sells == key.Currency0, AmountIn: big.NewInt(in), AmountOut: big.NewInt(out)}
}

type encoded struct {
	Intent
	uniswap.Calldata
}

func (e encoded) check(data []byte) error { return e.Check(profile, router, data, e.Value) }

// encode has the real encoder write a plan that sells 1,000,000 and buys 2,000,000.
func encode(t require.TestingT, plan uniswap.Plan, feeBps uint16) encoded {
	in := Intent{
		Wallet: wallet, TokenIn: plan.TokenIn, TokenOut: plan.TokenOut, Legs: plan.Legs, Deadline: 1_800_000_000,
		MaxIn: big.NewInt(1_000_000), MinOut: big.NewInt(987_654), FeeBps: feeBps, FeeRecipient: other,
	}
	if plan.ExactOutput {
		in.MaxIn, in.MinOut = big.NewInt(1_005_000), uniswap.AfterFee(big.NewInt(2_000_000), feeBps)
	}
	terms := uniswap.Terms{
		Recipient: wallet, WETH: weth, FeeRecipient: other, FeeBps: feeBps, MaxIn: in.MaxIn, MinOut: in.MinOut, Deadline: in.Deadline,
	}
	in.Legs = append(plan.Refund(terms), plan.Legs...)
	call, err := uniswap.Encode(plan, terms)
	require.NoError(t, err)
	return encoded{in, call}
}

func samples(t require.TestingT) map[string]encoded {
	const v3, v4 = uniswap.V3, uniswap.V4
	all := map[string]encoded{"wrap": encode(t, uniswap.Plan{TokenIn: eth, TokenOut: weth}, 0)}
	for name, plan := range map[string]uniswap.Plan{
		"v3":        {TokenIn: usdg, TokenOut: eth, Legs: []uniswap.Leg{leg(v3, usdg, weth, 500, eth, 1e6, 2e6)}},
		"v4 hooked": {TokenIn: usdg, TokenOut: coin, Legs: []uniswap.Leg{leg(v4, usdg, coin, 500, hook, 1e6, 2e6)}},
		"split": {TokenIn: usdg, TokenOut: eth, Legs: []uniswap.Leg{
			leg(v3, usdg, weth, 500, eth, 6e5, 12e5), leg(v4, usdg, eth, 87, hook, 4e5, 8e5)}},
		"two hops": {TokenIn: eth, TokenOut: coin, Legs: []uniswap.Leg{
			leg(v4, eth, usdg, 100, eth, 1e6, 3e6), leg(v4, usdg, coin, 3000, hook, 3e6, 2e6)}},
	} {
		all[name] = encode(t, plan, 25)
		plan.ExactOutput = true
		all[name+", exact output"] = encode(t, plan, 0)
	}
	return all
}

func TestWhatTheEncoderWritesPasses(t *testing.T) {
	shapes := rapid.Custom(func(t *rapid.T) uniswap.Plan {
		stops := rapid.Permutation([]common.Address{weth, usdg, coin, {0: 9}}).Draw(t, "tokens")[:rapid.IntRange(2, 4).Draw(t, "stops")]
		form := func(token common.Address, mayBeNative bool) common.Address {
			if token == weth && mayBeNative && rapid.Bool().Draw(t, "native") {
				return eth
			}
			return token
		}
		plan := uniswap.Plan{TokenIn: form(stops[0], true), TokenOut: form(stops[len(stops)-1], true), ExactOutput: rapid.Bool().Draw(t, "exact")}
		for i, in := 1, int64(1e6); i < len(stops); i, in = i+1, 2e6 {
			ways := rapid.SampledFrom([]int64{1, 2, 4}).Draw(t, "ways")
			for way := range ways {
				protocol := rapid.SampledFrom([]uniswap.Protocol{uniswap.V3, uniswap.V4}).Draw(t, "protocol")
				native := protocol == uniswap.V4
				plan.Legs = append(plan.Legs, leg(protocol, form(stops[i-1], native), form(stops[i], native), uint32(100+way), eth, in/ways, 2e6/ways))
			}
		}
		return plan
	})
	for seed := range 300 {
		e := encode(t, shapes.Example(seed), uint16(seed%2*30))
		require.NoError(t, e.check(e.Data), "seed %d: %v", seed, e.Commands)
	}
}

func TestAnyOtherIntentFails(t *testing.T) {
	plus := func(n *big.Int, d int64) *big.Int { return new(big.Int).Add(n, big.NewInt(d)) }
	for name, sample := range samples(t) {
		require.NoError(t, sample.check(sample.Data), name)
		assert.ErrorContains(t, sample.Check(profile, other, sample.Data, sample.Value), "not the router")
		for i, change := range []func(*encoded){
			func(e *encoded) { e.Wallet = coin },
			func(e *encoded) { e.TokenIn = other },
			func(e *encoded) { e.TokenOut = other },
			func(e *encoded) { e.MaxIn = plus(e.MaxIn, -1) },
			func(e *encoded) { e.MinOut = plus(e.MinOut, 1) },
			func(e *encoded) { e.Value = plus(e.Value, 1) },
			func(e *encoded) { e.Deadline-- },
			func(e *encoded) { e.FeeBps = 25 - e.FeeBps },
			func(e *encoded) { e.Legs = append(slices.Clone(e.Legs), leg(uniswap.V4, eth, coin, 1, eth, 1, 1)) },
		} {
			e := sample
			change(&e)
			assert.Error(t, e.check(e.Data), "%s, change %d", name, i)
		}
	}
}

// essence is what a transaction does to the wallet, whatever its shares and inner limits.
func essence(t *testing.T, data []byte) string {
	e, err := decode(data)
	require.NoError(t, err)
	e.draws = append(e.draws, draw{amount: new(big.Int)}) // ETH makes none
	var pools []string
	for _, s := range e.swaps {
		pools = append(pools, fmt.Sprint(s.protocol, s.key, s.sells))
	}
	return fmt.Sprint(e.deadline, len(e.draws), e.draws[0].token, e.draws[0].amount, e.payouts, pools)
}

// A change to any byte is refused, unless it is in the share of one swap or in
// how the router moves money within itself.
func TestEveryByteMutated(t *testing.T) {
	for name, e := range samples(t) {
		guarded := make([]bool, len(e.Data))
		for _, value := range [][]byte{wallet[:], other[:], hook[:], common.BigToHash(e.MinOut).Bytes()} {
			for at := range e.Data {
				if bytes.HasPrefix(e.Data[at:], value) {
					copy(guarded[at:], slices.Repeat([]bool{true}, len(value)))
				}
			}
		}
		want, passed := essence(t, e.Data), 0
		for at := range e.Data {
			data := slices.Clone(e.Data)
			data[at] ^= 1 << (at % 8)
			if e.check(data) != nil {
				continue
			}
			passed++
			require.Equal(t, want, essence(t, data), "%s, byte %d", name, at)
			// The amount of an exact-output swap equals the minimum, and is only a share.
			require.False(t, guarded[at] && e.MaxIn.Int64() == 1e6, "%s, byte %d", name, at)
		}
		assert.Less(t, passed, len(e.Data)/5, name)
		assert.Error(t, e.check(append(slices.Clone(e.Data), 0)), name)
		assert.Error(t, e.check(e.Data[:len(e.Data)-1]), name)
	}
}

// rewrite edits the commands of real calldata and encodes them again.
func rewrite(t *testing.T, data []byte, edit func(codes []byte, inputs [][]byte) ([]byte, [][]byte)) []byte {
	v, err := executeArgs.Unpack(data[4:])
	require.NoError(t, err)
	codes, inputs := edit(slices.Clone(v[0].([]byte)), v[1].([][]byte))
	packed, err := executeArgs.Pack(codes, inputs, v[2])
	require.NoError(t, err)
	return slices.Concat(executeID, packed)
}

func TestWellFormedTheftFails(t *testing.T) {
	must := func(data []byte, err error) []byte {
		require.NoError(t, err)
		return data
	}
	zero, all := new(big.Int), new(big.Int).Lsh(big.NewInt(1), 255)
	v4 := func(action byte, input []byte) []byte { return must(v4BatchArgs.Pack([]byte{action}, [][]byte{input})) }
	path := slices.Concat(usdg[:], []byte{0, 0, 9}, coin[:])
	strangersSwap := append(common.Hash{31: 32}.Bytes(),
		must(v4SwapArgs.Pack(usdg, coin, big.NewInt(500), big.NewInt(10), other, true, zero, zero, zero, []byte{}))...)

	for _, c := range []struct {
		code  byte
		input []byte
		cause string
	}{
		{0x05, must(payArgs.Pack(usdg, other, zero)), "not one that a swap needs"}, // TRANSFER
		{0x21, must(v4BatchArgs.Pack([]byte{}, [][]byte{})), "not one that a swap needs"},
		{0x84, must(payArgs.Pack(usdg, wallet, zero)), "not one that a swap needs"}, // may revert
		{0x02, must(pullArgs.Pack(coin, routerSelf, big.NewInt(1))), "2 times"},
		{0x02, must(pullArgs.Pack(usdg, other, big.NewInt(1))), "it pays " + other.Hex()},
		{0x0b, must(pairArgs.Pack(other, all)), "it pays " + other.Hex()},
		{0x0c, must(pairArgs.Pack(other, zero)), "it pays " + other.Hex()},
		{0x00, must(v3SwapArgs.Pack(other, all, zero, path, false, []*big.Int{})), "it pays " + other.Hex()},
		{0x00, must(v3SwapArgs.Pack(routerSelf, all, zero, path, false, []*big.Int{})), "not on the route"},
		{0x10, v4(0x0e, must(payArgs.Pack(usdg, other, zero))), "it pays " + other.Hex()},
		{0x10, v4(0x10, must(payArgs.Pack(usdg, other, zero))), "not one that a swap needs"}, // TAKE_PORTION
		{0x10, v4(0x0b, must(settleArgs.Pack(usdg, zero, true))), "2 times"},                 // whatever is owed
		{0x10, v4(0x06, strangersSwap), "not on the route"},
		{0x04, must(payArgs.Pack(usdg, other, zero)), ""},
		{0x06, must(payArgs.Pack(usdg, other, big.NewInt(25))), ""},
	} {
		for name, e := range samples(t) {
			for at := range len(e.Commands) + 1 {
				err := e.check(rewrite(t, e.Data, func(codes []byte, inputs [][]byte) ([]byte, [][]byte) {
					return slices.Insert(codes, at, c.code), slices.Insert(inputs, at, c.input)
				}))
				require.Error(t, err, "%s with %#x at %d", name, c.code, at)
				if at == 0 {
					assert.ErrorContains(t, err, c.cause, name)
				}
			}
		}
	}
}

func TestLeavingOutTheRefundOrTheMinimumFails(t *testing.T) {
	without := func(e encoded, command int) error {
		return e.check(rewrite(t, e.Data, func(codes []byte, inputs [][]byte) ([]byte, [][]byte) {
			return slices.Delete(codes, command, command+1), slices.Delete(inputs, command, command+1)
		}))
	}
	all := samples(t)
	for name, e := range all {
		assert.Error(t, without(e, len(e.Commands)-1), name)
	}
	for _, name := range []string{"split, exact output", "two hops, exact output"} {
		assert.ErrorContains(t, without(all[name], slices.Index(all[name].Commands, "SWEEP")), "unspent input", name)
	}
}

func FuzzCheck(f *testing.F) {
	all := samples(f)
	for _, e := range all {
		f.Add(e.Data)
	}
	e := all["split"]
	f.Fuzz(func(t *testing.T, data []byte) {
		if e.check(data) == nil {
			effects, err := decode(data)
			require.NoError(t, err)
			assert.Equal(t, payout{token: eth, to: wallet, amount: e.MinOut}, effects.payouts[len(effects.payouts)-1])
		}
	})
}
