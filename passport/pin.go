package passport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport/internal/proxy"
)

// observe takes in the code found at a block.
func (r *record) observe(now proxy.Trace, head chain.Header) {
	difference := ""
	if r.exists() {
		difference = proxy.Difference(r.seen, now)
	}
	switch {
	case !r.exists():
		r.adopt(now, head, eventSeen, "first sight")
	case difference == "" && now.Unread() != nil: // nothing was learnt
	case r.supersededBy(now):
		r.accept(now, head, "the chain profile names this code")
	case difference != "":
		r.seen, r.trust.SeenBlock, r.trust.CheckedBlock, r.newCode = now, head.Number, head.Number, true
		r.change(difference, cmp.Or(proxy.Difference(r.pinned, now), "it ran other code, and then the pinned code again"), head)
	case r.pinned.Unread() != nil && r.status() != Changed:
		r.adopt(now, head, eventSeen, "first sight of the code behind its beacon")
	default:
		if r.trust.CheckedBlock = head.Number; r.seen.Unread() != nil {
			r.seen = now
		}
		r.widen(now, head)
		if r.outOfStep() {
			r.setStatus(r.initialStatus())
		}
	}
}

// widen adds what the unchanged code was seen to do.
func (r *record) widen(now proxy.Trace, head chain.Header) {
	r.seen.Upgradeable = r.seen.Upgradeable || now.Upgradeable
	if added := now.Callees.Without(r.seen.Callees); len(added) > 0 {
		r.seen.Callees, r.trust.SeenBlock = slices.Concat(r.seen.Callees, added), head.Number
	}
	if r.status() != Changed {
		r.pinned.Callees, r.pinned.Upgradeable = r.seen.Callees, r.seen.Upgradeable
	}
}

// change records one step away from the code last seen, and how the code then differs from the pin.
func (r *record) change(step, overall string, head chain.Header) {
	r.note(eventChanged, step, head)
	if r.trust.EverTrusted {
		r.alert(alertCodeChanged, fmt.Sprintf("%s. Trading has stopped %s: %s", step, r.reach(), r.cure(r.objection(r.seen) != "")), head)
	}
	r.setStatus(Changed, changedAt(overall, head.Number))
}

// reach says which trades a change of this code stops.
func (r *record) reach() string {
	ownCode := r.seen.Root().Codehash != r.pinned.Root().Codehash
	switch {
	case r.name == "":
		return "through this hook"
	case r.name == StockTokenBeacon && !ownCode:
		return "in Stock Tokens"
	case r.isToken() && !ownCode:
		return "where a trade touches " + strings.ToUpper(r.name) + " or is priced by it"
	}
	return "altogether"
}

// cure says how the operator gets new code trusted. What the profile names, only the profile can change.
func (s subject) cure(againstProfile bool) string {
	if againstProfile {
		return "review the new code, then edit " + s.name + " in the chain profile"
	}
	return s.acceptCure()
}

func (s subject) acceptCure() string {
	return "review the new code, then run `indexer pin accept " + text.Hex(s.Address) + "`"
}

// supersededBy reports whether the profile has been edited to name the present code.
func (r *record) supersededBy(now proxy.Trace) bool {
	return r.objection(r.pinned) != "" && r.objection(now) == ""
}

func changedAt(difference string, block uint64) string {
	return fmt.Sprintf("%s (seen at block %d)", difference, block)
}

func (r *record) accept(now proxy.Trace, head chain.Header, detail string) {
	r.trust.Acceptances++
	r.adopt(now, head, eventAccepted, detail)
}

// adopt makes some code the one to compare with. A contract is trusted at
// once, and a hook when decide says so.
func (r *record) adopt(now proxy.Trace, head chain.Header, event, detail string) {
	r.pinned, r.seen = now, now
	r.trust.SeenBlock, r.trust.CheckedBlock = head.Number, head.Number
	r.note(event, detail, head)
	r.setStatus(r.initialStatus())
}

// initialStatus is New, not Changed, for a contract that the profile rules
// out, so that correcting the profile is enough.
func (r *record) initialStatus() (Status, string) {
	switch objection := r.objection(r.pinned); {
	case objection != "":
		return New, objection
	case !r.pinned.HasCode():
		return NoCode, reasonNoCode
	case r.pinned.Unread() != nil:
		return New, r.pinned.Unread().Error()
	case r.name != "":
		return Match, ""
	}
	return New, "not probed yet"
}

// outOfStep reports whether a contract's status dates from another profile.
func (r *record) outOfStep() bool {
	status, reason := r.initialStatus()
	alsoAHook := r.trust.Score != nil
	return r.name != "" && !alsoAHook && r.status() != Changed && (r.status() != status || r.trust.Reason != reason)
}

const reasonNoCode = "nothing is deployed at this address"

// objection says how some code differs from what the profile demands, or is "".
func (s subject) objection(t proxy.Trace) string {
	if s.Codehash != (common.Hash{}) && t.Root().Codehash != s.Codehash {
		if !t.HasCode() {
			return "it has no code, but the chain profile expects hash " + s.Codehash.Hex()
		}
		return fmt.Sprintf("its codehash is %s, but the chain profile expects %s", t.Root().Codehash.Hex(), s.Codehash.Hex())
	}
	if s.Implementation != (common.Address{}) && !t.Runs(s.Implementation) && t.Unread() == nil {
		return fmt.Sprintf("its implementation is %s, but the chain profile expects %s", text.Hex(t.Implementation), text.Hex(s.Implementation))
	}
	return ""
}
