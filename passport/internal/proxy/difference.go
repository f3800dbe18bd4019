package proxy

import (
	"cmp"
	"fmt"

	"github.com/hookline/hookline/internal/text"
)

// Difference describes the first way in which two traces of one address differ, or
// returns "". What could not be read in either is no difference.
func Difference(was, now Trace) string {
	if was.Fingerprint() == now.Fingerprint() {
		return was.Callees.Difference(now.Callees)
	}
	if was.Root().Codehash != now.Root().Codehash {
		return "its code " + codeChange(was.Root(), now.Root())
	}
	change := cmp.Or(pointerChange(was, now), linkChange(was, now), was.Callees.Difference(now.Callees))
	if was.Unread() != nil || now.Unread() != nil {
		return change
	}
	return cmp.Or(change, "it runs other code")
}

func pointerChange(was, now Trace) string {
	for i, slot := range was.Slots[:min(len(was.Slots), len(now.Slots))] {
		if after := now.Slots[i]; after.Key == slot.Key && after.Value != slot.Value {
			return fmt.Sprintf("its proxy slot moved from %s to %s", text.Hex(slot.Value), text.Hex(after.Value))
		}
	}
	for i, beacon := range was.Beacons[:min(len(was.Beacons), len(now.Beacons))] {
		if after := now.Beacons[i]; after.Address == beacon.Address && after.Answer != beacon.Answer && !after.Failed && !beacon.Failed {
			return fmt.Sprintf("the beacon's implementation moved from %s to %s", text.Hex(beacon.Answer), text.Hex(after.Answer))
		}
	}
	return ""
}

func linkChange(was, now Trace) string {
	for _, link := range was.Links {
		if i := now.indexOf(link.Address); i >= 0 && now.Links[i].Codehash != link.Codehash {
			return fmt.Sprintf("the code at %s %s", text.Hex(link.Address), codeChange(link, now.Links[i]))
		}
	}
	return ""
}

func codeChange(was, now Link) string {
	switch {
	case now.Size == 0:
		return "is gone"
	case was.Size == 0:
		return "appeared after the address was first seen empty"
	}
	return fmt.Sprintf("changed from hash %s to %s", was.Codehash.Hex(), now.Codehash.Hex())
}
