package explorer

import (
	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/passport"
)

// changedCode is code that is not what was pinned or what the profile names.
type changedCode struct {
	passport.Pin
	Title string
}

// HasImplementation is false for code that is no proxy.
func (c changedCode) HasImplementation() bool { return c.Implementation != common.Address{} }

// changesOf finds those of some addresses whose code has changed, also if only a server has seen it.
func (v *visit) changesOf(addresses ...common.Address) (changes []changedCode, err error) {
	pins, err := v.passports.StoredPins(v.ctx(), addresses...)
	for _, pin := range pins {
		if pin.Cure == "" {
			continue
		}
		title := "Its code"
		if pin.Name != "" {
			title = "The code of " + pin.Name
		}
		changes = append(changes, changedCode{pin, title})
	}
	return changes, err
}
