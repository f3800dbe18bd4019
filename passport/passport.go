package passport

import "github.com/hookline/hookline/uniswap"

// Passport is everything known about one hook. Addresses and hashes are
// lower-case hex, and nil means none or not known. Names come from strangers.
type Passport struct {
	Version     int    `json:"version"`
	GeneratedAt string `json:"generatedAt"`
	ChainID     uint64 `json:"chainId"`
	ChainName   string `json:"chainName"`
	Address     string `json:"address"`
	// BlockNumber is the block at which the code and its owner were read.
	BlockNumber  uint64        `json:"blockNumber"`
	Pin          PinState      `json:"pin"`
	Code         Code          `json:"code"`
	Flags        Flags         `json:"flags"`
	Mask         uniswap.Flags `json:"mask"`
	InvalidPairs []string      `json:"invalidPairs"`
	Proxy        Proxy         `json:"proxy"`
	Owner        *Owner        `json:"owner"`
	// Admin is who may upgrade a proxy, where that is not the owner.
	Admin    *Owner   `json:"admin"`
	Source   Source   `json:"source"`
	Listing  *Listing `json:"listing"`
	Bytecode Bytecode `json:"bytecode"`
	Behavior Behavior `json:"behavior"`
	Fills    Fills    `json:"fills"`
	Activity Activity `json:"activity"`
	Risk     Risk     `json:"risk"`
	// Disclaimer says what no passport can promise.
	Disclaimer string `json:"disclaimer"`
}

// PinState is a pin's Status and, unless that is Match, the reason for it.
type PinState struct {
	Status Status `json:"status"`
	Reason string `json:"reason"`
	// Cure says what the operator can do about a change.
	Cure string `json:"cure,omitempty"`
}

// Code describes the code at the hook's own address.
type Code struct {
	Exists             bool    `json:"exists"`
	Size               int     `json:"size"`
	Codehash           *string `json:"codehash"`
	MinimalProxyTarget *string `json:"minimalProxyTarget"`
	// Family is shared by hooks whose implementations differ only in embedded
	// constants and compiler metadata. FamilySize counts those in the index.
	Family     *string `json:"family"`
	FamilySize int     `json:"familySize"`
}

// Flags are the 14 permissions in the hook's address.
type Flags struct {
	BeforeInitialize                bool `json:"beforeInitialize"`
	AfterInitialize                 bool `json:"afterInitialize"`
	BeforeAddLiquidity              bool `json:"beforeAddLiquidity"`
	AfterAddLiquidity               bool `json:"afterAddLiquidity"`
	BeforeRemoveLiquidity           bool `json:"beforeRemoveLiquidity"`
	AfterRemoveLiquidity            bool `json:"afterRemoveLiquidity"`
	BeforeSwap                      bool `json:"beforeSwap"`
	AfterSwap                       bool `json:"afterSwap"`
	BeforeDonate                    bool `json:"beforeDonate"`
	AfterDonate                     bool `json:"afterDonate"`
	BeforeSwapReturnDelta           bool `json:"beforeSwapReturnDelta"`
	AfterSwapReturnDelta            bool `json:"afterSwapReturnDelta"`
	AfterAddLiquidityReturnDelta    bool `json:"afterAddLiquidityReturnDelta"`
	AfterRemoveLiquidityReturnDelta bool `json:"afterRemoveLiquidityReturnDelta"`
}

// Proxy describes the other code that runs when the hook is called. The first
// four fields show the standard storage slots, whether the code uses them or not.
type Proxy struct {
	EIP1967Implementation *string `json:"eip1967Implementation"`
	EIP1967Admin          *string `json:"eip1967Admin"`
	EIP1967Beacon         *string `json:"eip1967Beacon"`
	EIP1822Implementation *string `json:"eip1822Implementation"`
	// Kind, Implementation, Upgradeable and Unresolved are those of Pin.
	Kind           string  `json:"kind"`
	Implementation *string `json:"implementation"`
	Upgradeable    bool    `json:"upgradeable"`
	Unresolved     bool    `json:"unresolved"`
	// Conflict is true if the standard slots disagree with each other or with
	// what the code does.
	Conflict bool `json:"conflict"`
	// Contracts lists every other contract that the pin covers.
	Contracts []Delegate `json:"contracts"`
}

// Delegate is a contract behind a hook: an implementation, a beacon, a library,
// or one that was seen to price its swaps.
type Delegate struct {
	Address  string  `json:"address"`
	Codehash *string `json:"codehash"`
	Via      string  `json:"via"`
}

// Owner is an account with power over the hook, and the getter or slot that named it.
type Owner struct {
	Method string `json:"method"`
	Value  string `json:"value"`
	// Kind is "key", "contract" or "renounced".
	Kind string `json:"kind"`
}

// Source says whether the implementation's source is published.
type Source struct {
	// Status is "exact", "partial", "none", or "unavailable" when no service
	// could be asked.
	Status   string  `json:"status"`
	Name     *string `json:"name"`
	URL      *string `json:"url"`
	Service  *string `json:"service"`
	Deployer *string `json:"deployer"`
	// Asked names the services behind the status "none".
	Asked []string `json:"asked,omitempty"`
	// Note says why the latest look-up failed, if it did.
	Note string `json:"note,omitempty"`
}

// Listing is a hook's entry in Uniswap's hooklist. It never affects the score.
type Listing struct {
	Name        string  `json:"name"`
	Description string  `json:"description"`
	AuditURL    *string `json:"auditUrl"`
	Credit      string  `json:"credit"`
}

// Bytecode holds what disassembly found in the code behind any proxies.
type Bytecode struct {
	Delegatecall bool `json:"delegatecall"`
	Selfdestruct bool `json:"selfdestruct"`
	// Functions lists the functions that look privileged.
	Functions []Function `json:"functions"`
	Selectors []string   `json:"selectors"`
}

// Function is a privileged function and the kind of power that it gives.
type Function struct {
	Signature string `json:"signature"`
	Group     string `json:"group"`
}

// Activity is the hook's use as the index knows it.
type Activity struct {
	PoolCount int `json:"poolCount"`
	// Pools holds up to 50 pools, most swaps first.
	Pools []Pool `json:"pools"`
	Swaps int64  `json:"swaps"`
	// Verdicts counts the judged pools by verdict.
	Verdicts map[string]int `json:"verdicts,omitempty"`
}

// Pool is one of a hook's pools.
type Pool struct {
	PoolID    string `json:"poolId"`
	Currency0 string `json:"currency0"`
	Currency1 string `json:"currency1"`
	// Fee is in millionths, or [uniswap.DynamicFee].
	Fee         uint32 `json:"fee"`
	TickSpacing int32  `json:"tickSpacing"`
	// Block is where it was created, if the index has come that far.
	Block    *uint64 `json:"block"`
	Swaps    int64   `json:"swaps"`
	Swaps24h int64   `json:"swaps24h"`
	// Positions counts the indexed additions of liquidity.
	Positions int64 `json:"positions"`

	Verdict Verdict `json:"verdict"`
	// Detail explains every verdict but Clean.
	Detail   string `json:"detail,omitempty"`
	TakeBps  *int   `json:"takeBps"`
	LPFeeBps *int   `json:"lpFeeBps"`
}

// Rating is a band of scores.
type Rating string

// The ratings, which name the risk.
const (
	Low      Rating = "low"       // from 80
	Medium   Rating = "medium"    // from 55
	High     Rating = "high"      // from 30
	VeryHigh Rating = "very-high" // below 30
	NotAHook Rating = "not-a-hook"
)

// Risk is a score of 100 less the weights of the rules that fired, at least 0.
type Risk struct {
	Score  int    `json:"score"`
	Rating Rating `json:"rating"`
	Rules  []Rule `json:"rules"`
}

// Rule is one finding. Detail gives the evidence, and Block where it was seen.
type Rule struct {
	ID string `json:"id"`
	// Level is "high", "medium" or "info".
	Level  string `json:"level"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
	Weight int    `json:"weight"`
	Block  uint64 `json:"block"`
}
