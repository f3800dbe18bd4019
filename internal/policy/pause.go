package policy

import "time"

// RulePaused fails while the owner has paused spending. It is listed only then.
const RulePaused = "Paused"

// PauseRules is the failed rule of a paused ledger, or nothing.
func (u Usage) PauseRules() []Rule {
	if u.PausedAt == 0 {
		return nil
	}
	return []Rule{Verdict(RulePaused, false, "the owner paused all spending at "+time.Unix(u.PausedAt, 0).UTC().Format(time.RFC3339)+", and only `mcp resume` ends that")}
}
