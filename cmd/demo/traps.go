package main

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index/fills"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/passport/audit"
)

const (
	// cheatOdds are those of the zoo's "one-in-fifty".
	cheatOdds = 50
	// ambushBps is the fee that the keeper turns on for one swap.
	ambushBps = 900
)

// traps is the truth that Hookline's findings are checked against. Hookline is told none of it.
type traps struct {
	cheat, ambusher devnet.Hook
	honeypot        devnet.ZooToken
}

func (d *demo) setTraps(ctx context.Context) (err error) {
	c, t := d.chain, &d.traps
	if t.cheat, err = d.openHookedPool(ctx, "one-in-fifty", "NVDA", 0); err != nil {
		return err
	}
	if t.ambusher, err = d.openHookedPool(ctx, "owner-fee", "ETH", 500); err != nil {
		return err
	}
	if t.honeypot, err = c.NewZooToken(ctx, "same-block", "MOON"); err != nil {
		return err
	}
	// The ambusher earns a good name first.
	sale := d.sellETH(0.1)
	_, err = c.Trade(ctx, sale, sale, sale)
	return err
}

// openHookedPool deploys a hook of the zoo, with one pool of a token and USDG.
func (d *demo) openHookedPool(ctx context.Context, name, token string, fee uint32) (devnet.Hook, error) {
	c := d.chain
	hook, err := c.NewHook(ctx, name)
	if err != nil {
		return hook, err
	}
	hook.Pools, err = c.NewPools(ctx, devnet.PoolSpec{A: c.Tokens[token], B: c.Tokens["USDG"], Hook: hook.Address, Fee: fee, DepthUSD: 5e6})
	return hook, err
}

// sellETH is a stranger's swap in the ambusher's pool.
func (d *demo) sellETH(amount float64) devnet.Trade {
	return devnet.Trade{Pool: d.traps.ambusher.Pools[0], ZeroForOne: true, AmountIn: d.chain.Tokens["ETH"].Amount(amount)}
}

func (d *demo) showCheat(ctx context.Context) error {
	hook := d.traps.cheat
	p, err := d.inspector.Passport(ctx, hook.Address)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(p.Behavior.Cheats, func(c passport.Cheat) bool { return c.OneIn == cheatOdds && c.SizeBps == hook.GapBps })
	if i < 0 {
		return fmt.Errorf("the passport of %s misses its cheat, and says: %s", p.Address, p.Behavior.Summary)
	}
	d.section("A hook that cheats one time in fifty")
	d.item("the trap", "hook %s usually has the best price for NVDA", text.Hex(hook.Address))
	d.item("passport", "%s", p.Behavior.Cheats[i].Detail)
	d.item("  risk", "%s, score %d of 100, at its first inspection, with %s to go by", p.Risk.Rating, p.Risk.Score, report.Plural(p.Activity.Swaps, "real swap"))
	return nil
}

func (d *demo) showAmbush(ctx context.Context) error {
	c, hook := d.chain, d.traps.ambusher
	before, err := d.inspector.Passport(ctx, hook.Address)
	if err != nil {
		return err
	}
	d.section("An ambush that no quote or probe can see")
	d.item("passport", "hook %s takes %s: %s", abridge(before.Address), report.Take(before.Behavior.TakeBps), before.Behavior.Summary)

	victim, gained, err := d.ambush(ctx)
	if err != nil {
		return err
	}
	d.item("the trap", "its keeper sets the fee to %s before swap %s and back after it, in one block", report.Percent(ambushBps), abridge(victim.Hex()))

	if err := d.indexer.Once(ctx); err != nil {
		return err
	}
	p, err := d.inspector.Passport(ctx, hook.Address)
	if err != nil {
		return err
	}
	if p.Fills.Worse != 1 || p.Fills.Latest[0].TxHash != victim.Hex() {
		return fmt.Errorf("the audit misses the ambush in %s, and says: %s", victim, p.Fills.Summary())
	}
	found := p.Fills.Latest[0]
	d.item("audit", "%s", p.Fills.Summary())
	d.item("  found", "%s in block %d", found.TxHash, found.Block)
	d.item("  cause", "%s", abridge(found.Detail))

	take, err := d.takeIn(ctx, common.HexToHash(found.TxHash))
	if err != nil {
		return err
	}
	if take.Out.Cmp(gained) != 0 {
		return fmt.Errorf("the audit's take is %s, but the hook gained %s", take.Out, gained)
	}
	d.item("  take", "%s USDG, or %.4g%%: exactly what the hook gained", units.Format(take.Out, c.Tokens["USDG"].Decimals), 100*take.Fraction)
	d.item("  risk", "%s, score %d of 100; it was %s, score %d", p.Risk.Rating, p.Risk.Score, before.Risk.Rating, before.Risk.Score)
	return nil
}

// ambush mines one, and returns its victim's transaction and the USDG that the hook gained.
func (d *demo) ambush(ctx context.Context) (victim common.Hash, gained *big.Int, err error) {
	c, hook := d.chain, d.traps.ambusher
	claims := func() ([]byte, error) {
		return c.Call(ctx, c.Profile.Contracts.PoolManager.Address, "balanceOf(address,uint256)", hook.Address, c.Tokens["USDG"].Address.Big())
	}
	before, err := claims()
	if err != nil {
		return victim, nil, err
	}
	receipts, err := c.SendAll(ctx, c.SetFeeTx(hook.Address, ambushBps), c.TradeTx(d.sellETH(1)), c.SetFeeTx(hook.Address, hook.TakeBps))
	if err != nil {
		return victim, nil, err
	}
	after, err := claims()
	return receipts[1].TxHash, new(big.Int).Sub(new(big.Int).SetBytes(after), new(big.Int).SetBytes(before)), err
}

// takeIn is what `indexer audit --tx` measures in a transaction of one swap.
func (d *demo) takeIn(ctx context.Context, tx common.Hash) (*fills.Take, error) {
	audited, err := audit.New(d.client, d.chain.Profile).Transaction(ctx, tx)
	if err != nil {
		return nil, err
	}
	if len(audited) != 1 || audited[0].Trade == nil || audited[0].Trade.Take == nil {
		return nil, fmt.Errorf("the audit measures no take in %s", tx)
	}
	return audited[0].Trade.Take, nil
}
