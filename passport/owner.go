package passport

import (
	"cmp"
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/passport/internal/proxy"
)

// The kinds of owner.
const (
	kindKey       = "key"
	kindContract  = "contract"
	kindRenounced = "renounced"
)

var (
	ownerGetters = []string{"owner()", "getOwner()", "defaultAdmin()", "governance()"}
	adminGetters = []string{"admin()", "getAdmin()"}
	burnAddress  = common.HexToAddress("0xdead")
)

// controller is an account with power over a hook.
type controller struct {
	Method  string
	Address common.Address
	Kind    string
}

// question is a getter that may name a controller.
type question struct {
	method string
	to     common.Address
	getter bytecode.Selector
	answer **controller
}

func controllers(ctx context.Context, state *evm.State, e *evidence) (owner, admin *controller, err error) {
	if address, ok := e.Slots[bytecode.SlotAdmin]; ok {
		admin = &controller{Method: "EIP-1967 admin slot", Address: address}
	}
	// A fallback function answers anything, so only getters in the dispatcher are asked.
	var questions []question
	selectors := e.selectors()
	ask := func(answer **controller, prefix string, to common.Address, getters []string) {
		for _, getter := range getters {
			selector := bytecode.SelectorOf(getter)
			if to != e.Trace.Root().Address || e.Trace.IsUnresolved() || slices.Contains(selectors, selector) {
				questions = append(questions, question{prefix + getter, to, selector, answer})
			}
		}
	}
	ask(&owner, "", e.Trace.Root().Address, ownerGetters)
	ask(&admin, "", e.Trace.Root().Address, adminGetters)
	for _, beacon := range e.Trace.Beacons {
		ask(&admin, "the beacon's ", beacon.Address, slices.Concat(ownerGetters, adminGetters))
	}
	for _, q := range questions {
		if err := q.ask(ctx, state); err != nil {
			return nil, nil, err
		}
	}
	return owner, admin, cmp.Or(owner.classify(ctx, state), admin.classify(ctx, state))
}

// ask fills the answer if it is empty and the getter returns an address.
func (q question) ask(ctx context.Context, state *evm.State) error {
	if *q.answer != nil {
		return nil
	}
	output, ok, err := proxy.Call(ctx, state, common.Address{}, q.to, q.getter[:])
	if ok && len(output) >= common.HashLength && common.Hash(output).Big().BitLen() <= 8*common.AddressLength {
		*q.answer = &controller{Method: q.method, Address: common.BytesToAddress(output[:common.HashLength])}
	}
	return err
}

func (c *controller) classify(ctx context.Context, state *evm.State) error {
	if c == nil {
		return nil
	}
	if c.Address == (common.Address{}) || c.Address == burnAddress {
		c.Kind = kindRenounced
		return nil
	}
	isContract, err := state.IsContract(ctx, c.Address)
	if c.Kind = kindKey; isContract {
		c.Kind = kindContract
	}
	return err
}

// owner is the account that a getter names. Where none does, or it has renounced,
// it is the one that a probe found able to change the hook's swaps.
func (e *evidence) owner() *controller {
	if e.Owner != nil && e.Owner.Kind != kindRenounced {
		return e.Owner
	}
	for _, power := range orZero(orZero(findingsOf(e.Probes.Measured)).Powers).List {
		if power.Account == nil {
			continue
		}
		if account := common.HexToAddress(*power.Account); e.Admin == nil || e.Admin.Address != account {
			return &controller{Method: "calling " + power.Selector, Address: account, Kind: power.Kind}
		}
	}
	return e.Owner
}
