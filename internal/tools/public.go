package tools

import "context"

type publicKey struct{}

// AsPublic marks a call whose caller may not use the private operations. What
// those keep must then stay out of every result.
func AsPublic(ctx context.Context) context.Context { return context.WithValue(ctx, publicKey{}, true) }

func isPublic(ctx context.Context) bool { return ctx.Value(publicKey{}) != nil }
