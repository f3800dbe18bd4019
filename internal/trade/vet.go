package trade

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/passport"
)

// vetter answers the router's questions about hooks during one quote, and keeps
// what it learns for the rules. Its live reads travel beside the router's own,
// so they add no round trip.
type vetter struct {
	s            *Service
	owner, token common.Address // whose funds to read, and in what; no owner, none

	mu        sync.Mutex
	standings map[common.Address]passport.Standing

	// Set by vet.
	check passport.Check
	funds funds
}

func (s *Service) newVetter(owner, token common.Address) *vetter {
	return &vetter{s: s, owner: owner, token: token, standings: map[common.Address]passport.Standing{}}
}

// standing is what the index says of a hook. If it cannot say, nothing is known.
func (v *vetter) standing(ctx context.Context, hook common.Address) passport.Standing {
	v.mu.Lock()
	defer v.mu.Unlock()
	standing, ok := v.standings[hook]
	if !ok {
		var err error
		if standing, err = v.s.cfg.Inspector.Standing(ctx, hook); err != nil {
			standing = passport.Standing{Pin: passport.Pin{Reason: err.Error()}}
		}
		standing.Address = hook
		v.standings[hook] = standing
	}
	return standing
}

// live is the standing with the pin that vet found in place of the index's.
func (v *vetter) live(ctx context.Context, hook common.Address) passport.Standing {
	standing := v.standing(ctx, hook)
	pin, ok := v.check.Hooks[hook]
	if !ok {
		pin = passport.Pin{Reason: "its code was not read"}
	}
	standing.Pin = pin
	standing.Address = hook
	return standing
}

// bar applies the policy to what the index says, before any RPC call.
func (v *vetter) bar(ctx context.Context) func(common.Address) string {
	return func(hook common.Address) string {
		return v.s.cfg.Policy.BarHook(policyHook(v.standing(ctx, hook)))
	}
}

// vet reads the pins and the wallet at the quote's block, and applies the policy again.
func (v *vetter) vet(ctx context.Context, block uint64, hooks []common.Address) (map[common.Address]string, error) {
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		v.check, err = v.s.cfg.Inspector.Recheck(groupCtx, block, hooks)
		return err
	})
	if v.owner != ether {
		group.Go(func() (err error) {
			v.funds, err = v.s.readFunds(groupCtx, block, v.owner, v.token)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	barred := map[common.Address]string{}
	for _, hook := range hooks {
		if reason := v.s.cfg.Policy.BarHook(policyHook(v.live(ctx, hook))); reason != "" {
			barred[hook] = reason
		}
	}
	return barred, nil
}

func policyHook(s passport.Standing) policy.Hook {
	hook := policy.Hook{Address: s.Address, Status: string(s.Status), Why: s.Reason}
	// A score or a fee measured on other code says nothing of this code.
	if s.Status == passport.Match || s.Status == passport.New {
		hook.Score = s.Score
		if s.TakeBps != nil {
			hook.TakeBps = new(float64(*s.TakeBps))
		}
	}
	return hook
}

// pinsFinding judges the profile's contracts, which must match whatever the
// policy says. The Stock Token beacon matters only to a trade that touches one.
func pinsFinding(check passport.Check, touchesStock bool) (finding policy.Finding, ok bool) {
	if len(check.Contracts) == 0 {
		return policy.Fail("the contracts were not read"), false
	}
	if faults := pinFaults(check, touchesStock); faults != "" {
		return policy.Fail(faults), false
	}
	return policy.Pass("every contract that the trade relies on matches its pin"), true
}

func pinFaults(check passport.Check, touchesStock bool) string {
	var faults []string
	for _, pin := range check.ChangedContracts() {
		if touchesStock || pin.Name != passport.StockTokenBeacon {
			faults = append(faults, describePin(pin))
		}
	}
	return strings.Join(faults, "; ")
}

func describePin(pin passport.Pin) string {
	return fmt.Sprintf("%s at %s is %s: %s", pin.Name, pin.Address, pin.Status, pin.Reason)
}
