package address

import "slices"

// sinks are addresses that no user of ours controls. The first of each format
// stands in for a wallet in a price preview; for the chains that Relay serves it
// is the one that Relay's SDK uses for that.
var sinks = map[Format][]string{
	EVM: {
		"0x000000000000000000000000000000000000dEaD",
		"0x0000000000000000000000000000000000000000",
		"0xEeeeeEeeeEeEeeEeEeEeeEEEeeeeEeeeeeeeEEeE",
	},
	Solana: {
		"CbKGgVKLJFb8bBrf58DnAkdryX6ubewVytn7X957YwNr",
		"11111111111111111111111111111111",
		"1nc1nerator11111111111111111111111111111111",
	},
	Bitcoin:  {"34xp4vRoCGJym3xR7yCVPFHoCNxv4Twseo", "1111111111111111111114oLvT2", "bc1qqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqq9e75rs"},
	Litecoin: {"LKDxGDJq5fF4FohAB8zJH24mDDNHDNtqsE"},
	Dogecoin: {"D596YFweJQuHY1BbjazZYmAbt8jJPbKehC"},
	Tron:     {"THa7BwoPfacfiELa63pbmm3g5PGKYmtJyt", "T9yD14Nj9j7xAB4dbGeiX9h8unkKHxuWwb"},
	TON:      {"EQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADerZ0z", "EQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAM9c"},
}

// Placeholder is a valid address for a price preview, which providers refuse to
// give without one. Money sent to it is lost.
func (f Format) Placeholder() string {
	if len(sinks[f]) == 0 {
		return ""
	}
	return sinks[f][0]
}

// IsSink reports whether s is a placeholder or a well-known burn address.
func (f Format) IsSink(s string) bool {
	return slices.ContainsFunc(sinks[f], func(sink string) bool { return f.Same(sink, s) })
}

// IsNative reports whether s is one of the ways to write "the chain's own coin" as a token.
func (f Format) IsNative(s string) bool {
	switch f {
	case EVM:
		return s == "" || f.Same(s, sinks[EVM][1]) || f.Same(s, sinks[EVM][2])
	case Solana:
		return s == "" || s == sinks[Solana][1]
	}
	return s == ""
}
