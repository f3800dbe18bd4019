package passport

// TokenPassport is everything known about one token. Addresses are lower-case
// hex, and nil means none or not known. Its symbol and name come from a stranger.
type TokenPassport struct {
	Version     int    `json:"version"`
	GeneratedAt string `json:"generatedAt"`
	ChainID     uint64 `json:"chainId"`
	Address     string `json:"address"`
	Symbol      string `json:"symbol"`
	Name        string `json:"name"`
	// BlockNumber is the block at which it was tested, and BlockTime that block's Unix time.
	BlockNumber uint64 `json:"blockNumber"`
	BlockTime   uint64 `json:"blockTime"`

	// Sellable is nil if the token could not be tested. Summary says it in one line, with the cause.
	Sellable *bool  `json:"sellable"`
	Summary  string `json:"summary"`
	// BuyTaxBps is the token's own. SellTaxBps is the most seen, with any fee that a hook puts on sales alone.
	BuyTaxBps  *int `json:"buyTaxBps"`
	SellTaxBps *int `json:"sellTaxBps"`
	// RoundTripBps is what buying and selling back loses in taxes and fees, gas apart.
	RoundTripBps *int `json:"roundTripBps"`
	// CooldownSeconds is how long after a purchase it cannot be sold.
	CooldownSeconds float64 `json:"cooldownSeconds,omitempty"`
	// TestedUSD is the size of the purchase.
	TestedUSD *float64 `json:"testedUsd"`
	// Depth has the largest sales within 5% and 25% of the price. It is empty if not measured.
	Depth []TokenDepth `json:"depth"`

	// Powers is what its controllers were able to do. Unless PowersComplete, there may be more.
	Powers         []TokenPower `json:"powers"`
	PowersComplete bool         `json:"powersComplete"`

	// Genuine is true for WETH, USDG and Stock Tokens. Imitates is the one of those, or ETH, that an impostor reads like.
	Genuine  bool          `json:"genuine"`
	Impostor bool          `json:"impostor"`
	Imitates *string       `json:"imitates"`
	Activity TokenActivity `json:"activity"`
	// Pools holds those that were tested, the one that gave the figures first, and then the busiest.
	Pools []TokenPool `json:"pools"`
	Risk  Risk        `json:"risk"`
}

// TokenDepth is how much can be sold before the sale's own size worsens its price by WithinPct.
type TokenDepth struct {
	WithinPct int `json:"withinPct"`
	// Amount is in whole tokens.
	Amount string   `json:"amount"`
	USD    *float64 `json:"usd"`
}

// TokenPower is something that a controller did to the token in a simulation.
type TokenPower struct {
	// Power is "mint", "pause", "block", "tax" or "upgrade".
	Power string `json:"power"`
	// Kind is "key", "contract", "role" or "anyone". Only the first two have a Controller.
	Kind       string  `json:"kind"`
	Controller *string `json:"controller"`
	// Contract and Selector are the function that did it.
	Contract string `json:"contract"`
	Selector string `json:"selector"`
	// MaxTaxBps is the highest tax that was set.
	MaxTaxBps int `json:"maxTaxBps,omitempty"`
}

// TokenActivity is the token's use as the index knows it.
type TokenActivity struct {
	// FirstBlock and FirstTime are those of its first pool, and AgeSeconds the time since.
	FirstBlock *uint64 `json:"firstBlock"`
	FirstTime  *uint64 `json:"firstTime"`
	AgeSeconds *uint64 `json:"ageSeconds"`
	Buys24h    int64   `json:"buys24h"`
	Sells24h   int64   `json:"sells24h"`
	PoolCount  int     `json:"poolCount"`
}

// TokenPool is one of a token's pools.
type TokenPool struct {
	PoolID   string `json:"poolId"`
	Protocol string `json:"protocol"`
	// Against is the other currency.
	Against string  `json:"against"`
	Fee     string  `json:"fee"`
	Hook    *string `json:"hook"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason,omitempty"`
	// Sellable is nil if nothing was bought in it.
	Sellable *bool `json:"sellable"`
	Swaps24h int64 `json:"swaps24h"`
}
