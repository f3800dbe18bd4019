package probe

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/uniswap"
)

// Target is a pool to probe.
type Target struct {
	Key uniswap.PoolKey
	// Owner also finds what the hook's controllers could do to the pool's swaps.
	Owner bool
	// Liquidity also deposits and withdraws.
	Liquidity bool
}

// Verdict says whether a pool can be traded as it is quoted.
type Verdict string

// The verdicts.
const (
	Clean      Verdict = "clean"
	Restricted Verdict = "restricted" // honest, within its Limits
	Cheats     Verdict = "cheats"
	Unknown    Verdict = "unknown"
)

// Pool is what a probe found in one pool. Nil means not measured.
type Pool struct {
	Key     uniswap.PoolKey
	Verdict Verdict
	// Detail gives the reason for the verdict in plain words.
	Detail string

	// Take is what the hook keeps. LPFee goes to the liquidity providers.
	Take, LPFee *Range
	// ChangesAt is the Unix time by which a fee that follows the clock has made its
	// next move, or a closed direction has opened. It is 0 if none will.
	ChangesAt uint64
	// Limits holds those of swaps that sell currency0, then currency1.
	Limits [2]Limit

	// Causes is empty unless the pool cheats.
	Causes []Cause
	// GapBps is the most that a trade got less than its quote: 10000 if it reverted.
	GapBps                     *int
	SellBlocked, NeedsHookData *bool
	// TokenFault names a pause, tax or refusal of one of the currencies, which is not the hook's doing.
	TokenFault string
	// SwapGas is the most that one PoolManager.swap used.
	SwapGas uint64

	// Contracts ran during the hook's callbacks, the hook first, and Slots priced the swaps.
	Contracts []Contract
	Slots     []Slot
	// Upgradeable is true if storage picked code that ran as the hook's own, as in a table of facets.
	Upgradeable bool

	Owner     *Owner
	Liquidity *Liquidity
	// OnNode says why the swaps ran on the node, where nothing can be traced. It is empty if they ran locally.
	OnNode string
}

// Range is a fee in basis points.
type Range struct {
	// Now is the most at this block, over all sizes, directions and swap modes.
	Now int
	// Min and Max span every trial.
	Min, Max int
	// Later is the fee once a launch fee has run out. Otherwise it is Now.
	Later int
}

// Limit says which swaps of one direction the hook refuses. The zero value refuses none.
type Limit struct {
	NoExactInput, NoExactOutput bool
	// MinIn and MaxIn bound the input of one swap.
	MinIn, MaxIn *big.Int
	// OpensAt is the Unix time until which the direction is closed.
	OpensAt uint64
	// Cooldown is how many seconds after a purchase it can be sold in this direction.
	Cooldown uint64
	// MaxSwaps is how many swaps in a row are allowed.
	MaxSwaps int
}

// Cause is one way in which a pool cheats.
type Cause struct {
	// Input is what the cheat depends on, such as "block number". It is empty for sells that are always closed.
	Input  string
	Effect Effect
	// OneIn gives the odds of a cheat by chance. It is 0 for any other.
	OneIn int
	// SizeBps is what the trader loses when it strikes: 10000 for a revert.
	SizeBps int
	// Shared is false if the cause lies in the pool's own settings or modules.
	Shared bool
	// Confirmed is true if the node showed the same. It cannot show every input.
	Confirmed bool
	// Detail reads like "takes 12% on about 1 block in 40, by the block number".
	Detail string
}

// Effect is how a cheat harms the trader.
type Effect string

// The effects.
const (
	Takes       Effect = "take"
	RaisesLPFee Effect = "LP fee"
	Reverts     Effect = "revert"
	ClosesSells Effect = "closed sells"
)

// Contract is code that ran.
type Contract struct {
	Address  common.Address
	Codehash common.Hash
	Size     int
	// Delegated is true if it ran as another contract's code.
	Delegated bool
	// From is the slot from which its address was loaded, if any.
	From *Slot
	// AlsoFrom holds further slots that named it, as where one facet serves several functions.
	AlsoFrom []Slot
	// OfPool is true if it was chosen by this pool's key, so that the hook's other pools need not run it.
	OfPool bool
}

// Slot is a word of storage.
type Slot struct {
	Account    common.Address
	Key, Value common.Hash
	OfPool     bool
	// AddressAt counts the bytes before a field that was read as an address. It is nil if none was.
	AddressAt *uint8
}

// Owner is what the accounts that can write a pool's Slots could do.
type Owner struct {
	// MaxTakeBps is the highest take that any of them can set, and MaxLPFeeBps the highest LP fee.
	// Where nobody can, they are the present ones.
	MaxTakeBps, MaxLPFeeBps int
	CanStopSells            bool
	// Powers is empty if no call was found that changes a swap. The worst comes first.
	Powers []Power
	// Cut is true if the search hit a limit, so that they may be able to do more.
	Cut bool
}

// Power is one function with which one account can change the pool's swaps.
type Power struct {
	// Account is zero if it is Anyone, or a holder of a role whose members could not be found.
	Account common.Address
	Anyone  bool
	// IsContract is false for a key's account.
	IsContract bool
	Contract   common.Address
	Selector   [4]byte

	// The fees are 0 unless it can raise them.
	MaxTakeBps, MaxLPFeeBps  int
	StopsSells, ReplacesCode bool
	Detail                   string
}

// Liquidity is what became of a deposit that was withdrawn again.
type Liquidity struct {
	// DepositRefused leaves the rest unmeasured. Many launchpads take no outside liquidity.
	DepositRefused bool
	// WithdrawalBlocked is true if no withdrawal went through, at once or up to a year later.
	WithdrawalBlocked bool
	// WithdrawalTakeBps is a share of what the pool itself paid out.
	WithdrawalTakeBps int
	Detail            string
}
