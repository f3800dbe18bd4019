package policy

// Openings says, in plain sentences, where the policy sets no limit that an owner
// might believe it does.
func (p *Policy) Openings() (lines []string) {
	when := func(open bool, line string) {
		if open {
			lines = append(lines, line)
		}
	}
	anyone := p.Payments == nil || p.Payments.Recipients == nil
	when(anyone, "the trader may send transfers of USDG to anyone, within the caps; payments.recipients limits that")
	when(p.Payments == nil, "the payment tools, if turned on, may pay anyone any amount; a payments section limits that")
	when(p.Payments != nil && anyone, "payments may go to anyone; payments.recipients limits that")
	when(p.Payments != nil && p.Payments.DailyUSD == nil && (anyone || len(p.Payments.Recipients) > 0), "payments have no daily cap; payments.dailyUsd sets one")
	when(p.Hooks && !p.PinnedHooksOnly, "hooks that are new, or whose code has changed, may be used, and pools that could not be judged, since pinnedHooksOnly is false")
	when(!p.RequireSimulation, "calldata that fails its simulation may be returned, since requireSimulation is false")
	when(p.MinTokenScore != nil, "tokens that nobody has reviewed may be traded on their passport's score, since minTokenScore is set")
	when(!p.RequireSellable, "a token that cannot be sold again may be bought, since requireSellable is false")
	when(p.exitsTo != nil, "any held token may be sold, whatever its size, since allowExits is true")
	return lines
}
