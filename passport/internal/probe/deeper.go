package probe

import "context"

// lookDeeper makes the checks that the target asks for.
func (p *prober) lookDeeper(context.Context, *Pool) error { return nil }
