package uniswap_test

import (
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/uniswap"
)

var (
	eth  common.Address
	usdg = chain.Robinhood().Contracts.USDG.Address
	weth = chain.Robinhood().Contracts.WETH.Address
	nvda = common.HexToAddress("0xd0601ce157db5bdc3162bbac2a2c8af5320d9eec")
)

func TestIDsOfMainnetPools(t *testing.T) {
	hook := common.HexToAddress("0x66622f77b797d506e5376f7798b67ab288966080")
	for want, key := range map[string]uniswap.PoolKey{
		"0x24107d152f14a76d292123265ae3f3c71f863fc2f4ef7ba49d64e78d28ea379e": {Currency1: usdg, Fee: 100, TickSpacing: 1},
		"0x7990aad9e8fb048f49a155a7df5603db0366f0657035b78eb4196395cccb3dcd": {
			Currency0: usdg, Currency1: nvda, Fee: uniswap.DynamicFee, TickSpacing: 10, Hooks: hook,
		},
	} {
		pool := uniswap.Pool{Protocol: uniswap.V4, Key: key}
		assert.NoError(t, key.Validate())
		assert.Equal(t, want, pool.String())
		assert.Equal(t, common.HexToHash(want), pool.ID())
		assert.Equal(t, key.Hooks == hook, pool.Hooked())
	}
}

func TestV3PoolIsNamedByItsAddress(t *testing.T) {
	pool := uniswap.Pool{Protocol: uniswap.V3, Address: nvda}
	assert.Equal(t, "0xd0601ce157db5bdc3162bbac2a2c8af5320d9eec", pool.String())
	assert.Equal(t, nvda, common.BytesToAddress(pool.ID().Bytes()))
}

func TestImpossibleKeys(t *testing.T) {
	for want, key := range map[string]uniswap.PoolKey{
		"lower address":      {Currency0: nvda, Currency1: usdg, TickSpacing: 1},
		"fee 1000001":        {Currency1: usdg, Fee: 1_000_001, TickSpacing: 1},
		"tick spacing 0":     {Currency1: usdg},
		"tick spacing 32768": {Currency1: usdg, TickSpacing: 32768},
	} {
		assert.ErrorContains(t, key.Validate(), want)
	}
}

func TestFeeLabel(t *testing.T) {
	for fee, want := range map[uint32]string{
		0: "0%", 1: "0.0001%", 87: "0.0087%", 500: "0.05%", 900_000: "90%", uniswap.DynamicFee: "dynamic",
	} {
		assert.Equal(t, want, uniswap.FeeLabel(fee))
	}
}

func TestFlagsOfAMainnetHook(t *testing.T) {
	flags := uniswap.HookFlags(common.HexToAddress("0x2a100c4b29c2e2c76dbbc794334f54d794d8a0cc"))
	assert.Equal(t, "0x20cc", flags.String())
	assert.Equal(t, []string{"beforeInitialize", "beforeSwap", "afterSwap", "beforeSwapReturnDelta", "afterSwapReturnDelta"}, flags.Names())
	assert.Empty(t, flags.InvalidPairs())
}

func TestDeltaWithoutItsCallbackIsInvalid(t *testing.T) {
	flags := uniswap.BeforeSwapReturnDelta | uniswap.AfterSwap | uniswap.AfterSwapReturnDelta | uniswap.AfterRemoveLiquidityReturnDelta
	assert.Equal(t, []string{"beforeSwapReturnDelta", "afterRemoveLiquidityReturnDelta"}, flags.InvalidPairs())
}

func TestInt128(t *testing.T) {
	for want, x := range map[string]uniswap.Int128{
		"0":                    {},
		"-1":                   {Hi: -1, Lo: 1<<64 - 1},
		"9223372036854775807":  {Lo: 1<<63 - 1},
		"9223372036854775808":  {Lo: 1 << 63},
		"-9223372036854775808": {Hi: -1, Lo: 1 << 63},
		"-9223372036854775809": {Hi: -1, Lo: 1<<63 - 1},
		"170141183460469231731687303715884105727":  {Hi: 1<<63 - 1, Lo: 1<<64 - 1},
		"-170141183460469231731687303715884105728": {Hi: -1 << 63},
	} {
		exact, _ := new(big.Int).SetString(want, 10)
		assert.Equal(t, want, x.String())
		assert.Equal(t, want, x.Big().String())
		assert.Equal(t, exact.Sign(), x.Sign(), want)
		assert.Equal(t, exact.IsInt64(), x.IsInt64(), want)
	}
}
