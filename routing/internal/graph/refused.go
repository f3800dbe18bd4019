package graph

import (
	"slices"

	"github.com/hookline/hookline/routing/internal/curve"
	"github.com/hookline/hookline/routing/internal/snapshot"
)

// maxSweetener is how much more than its pool's price a hook may pay and still be believed.
const maxSweetener = 1.03

// RefusedRate is the output per unit of input, net of fees, of the best plan if that is refused:
// for its fees, or for barred hops that are backed. Otherwise it is zero.
func (c Chooser) RefusedRate(backed func(snapshot.Hop) bool) float64 {
	var believed []*edge
	for _, e := range c.edges {
		if e.Barred != "" && backed(e.Hop) && !e.outbidsItsPool() {
			believed = append(believed, e)
		}
	}
	if believed == nil && c.MaxFee == nil && c.BarHookFee == nil {
		return 0
	}
	o := c.best(func(e *edge) bool { return e.Barred == "" || slices.Contains(believed, e) })
	if o == nil || c.withinLimits(o) && !slices.ContainsFunc(o.edges, func(e *edge) bool { return e.Barred != "" }) {
		return 0
	}
	in, out := o.Amounts()
	return snapshot.Float(out) / snapshot.Float(in)
}

// outbidsItsPool reports whether a hook's samples promise what its pool's liquidity does not.
func (e *edge) outbidsItsPool() bool {
	pool := curve.Feeless(&e.State, e.ZeroForOne)
	return pool.Limit() == 0 || slices.ContainsFunc(e.points(false), func(p curve.Point) bool { return p.Y > p.X*pool.Rate(0)*maxSweetener })
}
