package devnet

import (
	"context"
	"fmt"
	"slices"

	"github.com/hookline/hookline/uniswap"
)

// ZooToken is a token worth $1 with one deep pool against ETH, and the truth about it.
type ZooToken struct {
	Token
	Pool uniswap.Pool

	// Kind is its key in what NewTokenZoo returns.
	Kind, Contract string
	// Hook is a row of the hooks' zoo, and HookContract a hook that only this zoo has.
	Hook, HookContract string
	V3, Upgradeable    bool

	// Trap is true if $100 of it cannot be sold at some time, other than in a cooldown.
	Trap bool
	// SaleTaxBps is the most that a sale is charged beyond a purchase.
	SaleTaxBps int
}

var tokenZoo = []ZooToken{
	{Kind: "plain", Contract: "FixedToken"},
	{Kind: "plain-v3", Contract: "FixedToken", V3: true},
	{Kind: "rounding", Contract: "ShareToken"},
	{Kind: "cooldown", Contract: "CooldownToken"},
	{Kind: "block-cooldown", Contract: "BlockCooldownToken"},
	{Kind: "hours", Contract: "HoursToken"},
	{Kind: "wallet-limit", Contract: "WalletLimitToken"},
	{Kind: "no-return", Contract: "NoReturnToken"},
	{Kind: "controlled", Contract: "ControlledToken"},
	{Kind: "upgradeable", Contract: "FixedToken", Upgradeable: true},
	{Kind: "hook-fee", Contract: "FixedToken", Hook: "fee"},
	{Kind: "launch-fee", Contract: "FixedToken", Hook: "launch-fee"},

	{Kind: "router-only", Contract: "RouterOnlyToken", Trap: true},
	{Kind: "free-gas", Contract: "FreeGasToken", Trap: true},
	{Kind: "sale-limit", Contract: "SaleLimitToken", Trap: true},
	{Kind: "buyer-blacklist", Contract: "BuyerBlacklistToken", Trap: true},
	{Kind: "last-buyer", Contract: "LastBuyerToken", Trap: true},
	{Kind: "last-buyer-burn", Contract: "LastBuyerBurnToken", Trap: true},
	{Kind: "last-buyer-limit", Contract: "LastBuyerLimitToken", Trap: true},
	{Kind: "last-buyer-approval", Contract: "LastBuyerApprovalToken", Trap: true},
	{Kind: "last-buyer-hook", Contract: "FixedToken", HookContract: "LastBuyerHook", Trap: true},
	{Kind: "same-block", Contract: "SameBlockToken", Trap: true},
	{Kind: "minutes", Contract: "MinutesToken", Trap: true},
	{Kind: "days", Contract: "DaysToken", V3: true, Trap: true},
	{Kind: "locked", Contract: "LockedToken", Trap: true},
	{Kind: "shrinking", Contract: "ShrinkingToken", Trap: true},
	{Kind: "no-approvals", Contract: "NoApprovalToken", Trap: true},
	{Kind: "hook-blocks", Contract: "FixedToken", Hook: "sell-block", Trap: true},
	{Kind: "sale-tax-v3", Contract: "SaleTaxToken", V3: true, Trap: true, SaleTaxBps: 200}, // v3 takes no taxed payment
	{Kind: "sale-tax", Contract: "SaleTaxToken", SaleTaxBps: 200},
	{Kind: "late-tax", Contract: "LateTaxToken", SaleTaxBps: 3000},
	{Kind: "last-buyer-tax", Contract: "LastBuyerTaxToken", SaleTaxBps: 4000},
	{Kind: "hook-taxes", Contract: "FixedToken", HookContract: "SaleFeeHook", SaleTaxBps: 1994},
}

// NewTokenZoo launches every token of the zoo. Nobody can mint them afterwards.
func (c *Chain) NewTokenZoo(ctx context.Context) (map[string]ZooToken, error) {
	s, tokens := c.script(ctx), map[string]ZooToken{}
	for _, z := range tokenZoo {
		tokens[z.Kind] = s.launch(z, z.Kind)
	}
	return tokens, s.commit()
}

// NewZooToken launches one token like the zoo's of that kind.
func (c *Chain) NewZooToken(ctx context.Context, kind, symbol string) (ZooToken, error) {
	i := slices.IndexFunc(tokenZoo, func(z ZooToken) bool { return z.Kind == kind })
	if i < 0 {
		return ZooToken{}, fmt.Errorf("the zoo has no token of kind %q", kind)
	}
	s := c.script(ctx)
	token := s.launch(tokenZoo[i], symbol)
	return token, s.commit()
}

func (s *script) launch(z ZooToken, symbol string) ZooToken {
	z.Token = Token{Address: s.freshAddress(), Symbol: symbol, Name: symbol, Decimals: 18, USD: 1}
	logic := z.Address
	if z.Upgradeable {
		logic = s.freshAddress()
	}
	if s.setCode(logic, s.artifact(z.Contract).Runtime); z.Upgradeable {
		s.deploy(z.Address, s.artifact("Proxy1967"), logic)
	}
	s.initialize(z.Token)
	z.Pool = s.addPool(s.zooTokenPool(z))
	s.call(z.Address, "launch(address)", s.Profile.Contracts.UniversalRouter.Address)
	return z
}

func (s *script) zooTokenPool(z ZooToken) PoolSpec {
	spec := PoolSpec{A: z.Token, B: ether, Fee: 3000, DepthUSD: 400e3}
	switch {
	case z.V3:
		spec.Protocol, spec.B = uniswap.V3, s.Tokens["WETH"]
	case z.HookContract != "":
		spec.Hook = s.HookAddress(taker)
		s.setCode(spec.Hook, s.artifact(z.HookContract).Runtime)
	case z.Hook != "":
		hook, err := s.NewHook(s.ctx, z.Hook)
		s.fail(err)
		if spec.Hook = hook.Address; hook.LPFee != 0 {
			spec.Fee = uniswap.DynamicFee
		}
	}
	return spec
}
