// Package chain says which chain Hookline works on, and talks to it.
//
// A [Profile] holds every address and codehash of the chain. A [Client] is a
// JSON-RPC client for providers as they really are: it learns each endpoint's
// limits from its refusals, waits out throttles, fails over, and does not take
// an empty list of logs on trust. Keys inside endpoint URLs never appear in its
// errors or statistics.
package chain
