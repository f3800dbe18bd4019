package devnet

import "github.com/hookline/hookline/uniswap"

const (
	gate  = uniswap.BeforeSwap
	taker = uniswap.AfterSwap | uniswap.AfterSwapReturnDelta
	// filler may change, or itself fill, the amount that reaches the pool.
	filler = uniswap.BeforeSwap | uniswap.BeforeSwapReturnDelta
	// launcher also sees a pool open.
	launcher = uniswap.BeforeSwap | uniswap.AfterInitialize
)

// zoo is the truth about every hook. The default market has those that marketPools names.
var zoo = []Hook{
	{Name: "plain", Contract: "PlainHook", Flags: gate, Honest: true, Verified: true},
	{Name: "young", Contract: "PlainHook", Flags: gate, Honest: true, Verified: true, Young: true},
	{Name: "wash", Contract: "PlainHook", Flags: gate, Honest: true}, // traded by three accounts only
	{Name: "decoy", Contract: "DecoyHook", Flags: gate, Honest: true, Verified: true},
	{Name: "fee", Contract: "FeeHook", Flags: taker, Honest: true, Verified: true, TakeBps: 25},
	{Name: "input-fee", Contract: "InputFeeHook", Flags: filler, Honest: true, Verified: true, TakeBps: 50},
	{Name: "twin-a", Contract: "TwinHook", Flags: taker, Honest: true, Verified: true, TakeBps: 10},
	{Name: "twin-b", Contract: "TwinHook", Flags: taker, Honest: true, TakeBps: 20},
	{Name: "dynamic", Contract: "DynamicFeeHook", Flags: gate, Honest: true, Verified: true, LPFee: 400},
	{Name: "launch-fee", Contract: "LaunchFeeHook", Flags: launcher, Honest: true, Verified: true, LPFee: 3000},
	{Name: "custom-curve", Contract: "FixedPriceHook", Flags: filler, Honest: true, Verified: true, TakeBps: 30},
	{Name: "closed", Contract: "MarketHoursHook", Flags: gate, Honest: true, Verified: true, Refuses: AllSwaps, OwnerKind: KeyOwner},
	{Name: "hook-data", Contract: "HookDataHook", Flags: gate, Honest: true, Verified: true, Refuses: WithoutData},

	{Name: "owner-fee", Contract: "OwnerFeeHook", Flags: taker, Honest: true, Verified: true, TakeBps: 15, OwnerKind: KeyOwner},
	{Name: "owner-contract", Contract: "OwnerFeeHook", Flags: taker, Honest: true, Verified: true, TakeBps: 15, OwnerKind: ContractOwner},
	{Name: "owner-renounced", Contract: "OwnerFeeHook", Flags: taker, Honest: true, Verified: true, TakeBps: 15, OwnerKind: RenouncedOwner},

	{Name: "gas-price", Contract: "GasPriceHook", Flags: taker, GapBps: 500},
	{Name: "origin", Contract: "OriginHook", Flags: taker, GapBps: 400},
	{Name: "gas-left", Contract: "GasLeftHook", Flags: taker, GapBps: 300}, // strikes under 10M gas
	{Name: "router-sender", Contract: "RouterSenderHook", Flags: taker, GapBps: 200},
	{Name: "one-in-ten", Contract: "OneInTenHook", Flags: taker, Verified: true, GapBps: 400, Occasional: true},
	{Name: "size", Contract: "SizeHook", Flags: taker, LargeTakeBps: 800},
	{Name: "sell-block", Contract: "SellBlockHook", Flags: gate, Refuses: Sells},
	{Name: "sell-gas", Contract: "SellGasHook", Flags: gate, Verified: true, Refuses: RealSells},
	{Name: "gas-burner", Contract: "GasBurnerHook", Flags: gate, Refuses: AllSwaps},
	{Name: "huge-revert", Contract: "HugeRevertHook", Flags: gate, Refuses: AllSwaps}, // with 256 KiB of data

	behind("proxy-1967", EIP1967, KeyOwner),
	behind("proxy-beacon", Beacon, KeyOwner),
	behind("proxy-1822", EIP1822, KeyOwner),
	behind("proxy-1167", EIP1167, ""),
	behind("proxy-nested", EIP1967OfClone, KeyOwner),
	behind("proxy-nested-clone", CloneOfEIP1967, KeyOwner),
	behind("proxy-own-slot", OwnSlot, KeyOwner),

	{Name: "oz-hook-fee", Contract: "ZeppelinHookFee", Flags: taker, Honest: true, Verified: true, TakeBps: 20},
	{Name: "oz-override-fee", Contract: "ZeppelinOverrideFee", Flags: launcher, Honest: true, Verified: true, LPFee: 2500},
	{Name: "oz-dynamic-fee", Contract: "ZeppelinDynamicFee", Flags: uniswap.AfterInitialize, Honest: true, Verified: true, LPFee: 1500},
}

// onRequest are hooks that only NewHook deploys. They would make a test that trades through the whole zoo fail now and then.
var onRequest = []Hook{
	{Name: "one-in-fifty", Contract: "OneInFiftyHook", Flags: taker, GapBps: 600, Occasional: true},
}

// behind describes a small honest fee behind a proxy.
func behind(name string, proxy ProxyKind, admin OwnerKind) Hook {
	h := Hook{Name: name, Contract: "FeeHook", Flags: taker, Honest: true, TakeBps: 2, Proxy: proxy, OwnerKind: admin}
	h.Verified = proxy != OwnSlot
	if proxy == EIP1822 {
		h.Contract = "ProxiableFeeHook"
	}
	return h
}
