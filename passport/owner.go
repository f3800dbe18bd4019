package passport

import (
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/bytecode"
)

// The kinds of owner.
const (
	kindKey       = "key"
	kindContract  = "contract"
	kindRenounced = "renounced"
)

// delegatedAccountSize is the code size of a key's account under EIP-7702.
const delegatedAccountSize = 23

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
	read   evm.Read
	answer **controller
}

func (i *Inspector) controllers(ctx context.Context, e *evidence) (owner, admin *controller, err error) {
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
				questions = append(questions, question{prefix + getter, evm.Read{To: to, Data: selector[:]}, answer})
			}
		}
	}
	ask(&owner, "", e.Trace.Root().Address, ownerGetters)
	ask(&admin, "", e.Trace.Root().Address, adminGetters)
	for _, beacon := range e.Trace.Beacons {
		ask(&admin, "the beacon's ", beacon.Address, slices.Concat(ownerGetters, adminGetters))
	}
	if err := i.askAll(ctx, e.Block, questions); err != nil {
		return nil, nil, err
	}
	return owner, admin, i.classify(ctx, e.Block, owner, admin)
}

// askAll fills each answer from the first of its questions that returns an address.
func (i *Inspector) askAll(ctx context.Context, block uint64, questions []question) error {
	if len(questions) == 0 {
		return nil
	}
	reads := make([]evm.Read, len(questions))
	for n, q := range questions {
		reads[n] = q.read
	}
	replies, _, err := evm.ReadAll(ctx, i.client, block, reads)
	for n, reply := range replies {
		if word, q := reply.Uint(), questions[n]; *q.answer == nil && word != nil && word.BitLen() <= 8*common.AddressLength {
			*q.answer = &controller{Method: q.method, Address: common.BigToAddress(word)}
		}
	}
	return err
}

func (i *Inspector) classify(ctx context.Context, block uint64, controllers ...*controller) error {
	var active []*controller
	var reads []evm.Read
	for _, c := range controllers {
		switch {
		case c == nil:
		case c.Address == common.Address{}, c.Address == burnAddress:
			c.Kind = kindRenounced
		default:
			active, reads = append(active, c), append(reads, evm.Read{To: c.Address})
		}
	}
	if len(reads) == 0 {
		return nil
	}
	replies, _, err := evm.ReadAll(ctx, i.client, block, reads)
	for n, reply := range replies {
		active[n].Kind = kindContract
		if reply.CodeSize == 0 || reply.CodeSize == delegatedAccountSize {
			active[n].Kind = kindKey
		}
	}
	return err
}
