// Package refusal tells what an RPC provider's error means.
//
// Providers agree on neither codes nor HTTP statuses: -32602 and -32005 each
// cover several kinds, and a range error may arrive as 200, 400, 413, 429 or
// 500. So the wording decides, and the status only when the wording does not.
package refusal

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// Kind is a class of failure that calls for one reaction.
type Kind uint8

// The kinds. A wording that matches nothing is Unknown.
const (
	Unknown     Kind = iota
	Throttle         // too fast: wait
	Range            // too many blocks: ask for fewer
	Results          // too large an answer: ask for less
	Selectors        // too many addresses and topics: split the filter
	Batch            // too many calls in one request
	Timeout          // the provider gave up on the work
	Behind           // the node has not seen the block yet
	Pruned           // the node no longer has the block
	Unsupported      // the endpoint does not serve the method
	Denied           // a bad key, a spent quota or a ban
	Invalid          // the caller's mistake
	Reverted         // the EVM ran and failed
	Broken           // a reply that is not JSON-RPC
	Unreachable      // no reply
)

// Refusal is a classified error.
type Refusal struct {
	Kind Kind
	// Limit is the cap that the message states, in the kind's unit: blocks, logs
	// or calls. It is a hint, for some providers misstate theirs. Zero is none.
	Limit uint64
	// Fit is the size of a block range that the provider suggests, or zero.
	Fit uint64
}

// maxWording bounds the work that a hostile message can cause.
const maxWording = 600

const tooMuch = `(exceed|too (large|big|wide|long|many|high|much|broad)|limit|max|more than|greater than|larger than|wider than|at most|up to|over \d|allowed|not supported|narrow|reduce|smaller|capped|restricted)`

// rules are tried in order. Reverts lead because their reason is a stranger's
// text, which may imitate any other wording.
var rules = []struct {
	kind    Kind
	pattern *regexp.Regexp
}{
	{Reverted, either(`revert`, `out ?of ?(gas|funds?)`, `\bevm error`, `\bvm (exception|execution error)`, `invalid (opcode|jump|code:)`,
		`stack (underflow|overflow|limit)`, `insufficient (funds|balance) for (gas|transfer|l1)`, `gas required exceeds`, `intrinsic gas`,
		`max (init)?code size`, `less than block base fee`, `write protection`, `max call depth`, `return data out of bounds`,
		`gas uint64 overflow`, `contract address collision`)},
	{Denied, either(`(monthly|daily) .*(limit|quota|capacity|exceeded)`, `^limit exceeded$`)},
	{Throttle, either(`\brate.?limit`, `\brate (exceeded|too)`, `request rate`, `(per |/ ?)(sec|second|min|minute|s)\b`, `\b[rq]ps\b`, `throttl`,
		`slow down`, `too (fast|frequent)`, `throughput`, `concurren(t|cy)`)},
	{Batch, either(`batch.*`+tooMuch, tooMuch+`.*batch`, `batch.*(disabled|unsupported)`, `(unsupported|not support) .*batch`)},
	{Selectors, either(`selectors`, `(too many|max(imum)?( number of)?|more than \d+) (addresses|topics)`)},
	{Behind, either(`(unknown|future) block`, `unsupported block number`, `(header|block)( \S+)? not found`, `header for hash not found`, `block ?out ?of ?range`,
		`(beyond|after|ahead of|past|greater than|higher than|exceeds) (the )?(current |chain |node's )?(latest|head|last accepted|tip)`,
		`not yet (been )?(available|synced|indexed|processed|mined)`, `(is|still) syncing`, `invalid block range params`,
		`could not find block`, `block .*does not exist`)},
	{Pruned, either(`prun`, `archiv`, `missing trie node`, `metadata is not found`, `historical (state|data|logs|blocks)`, `unknown state`,
		`(earliest|first|oldest|lowest) (available|block|height)`, `(most recent|last|latest) [\d,]+ blocks`, `too old`, `older than`,
		`state .*(not available|unavailable)`, `history .*(not available|unavailable|expired)`)},
	{Range, either(`query spans`, `number of (requested )?blocks`, `too many blocks`)},
	{Results, either(`logs matched`, `(too many|max(imum)?( number of)?|more than [\d,]+k?) (logs|results|events|records|entries|rows)`,
		`(response|result|reply|payload|body|entity)s?( set| size| count| length| body)? (is |was )?(should not be )?`+tooMuch,
		`limit of [\d,]+k? (logs|results|events)`, `try with this block range`)},
	{Range, either(`\b(ranges?|span|window|interval|distance)\b.*`+tooMuch, tooMuch+`.*\b(ranges?|span|blocks|distance|window)\b`, `block_?range`)},
	{Throttle, either(`too many (requests|calls|connections)`, `request (limit|count)`, `\bbusy\b`, `overloaded`, `over capacity`)},
	{Timeout, either(`time[d ]* ?out`, `deadline exceeded`, `(took|taking) too long`, `too (expensive|complex|heavy)`)},
	{Unsupported, either(`method.*(not (found|supported|available|allowed|enabled|whitelisted|implemented)|does not exist|disabled|unsupported|unavailable)`,
		`(unsupported|unknown|disabled) (rpc )?method`, `eth_\w+ is (not (supported|available|allowed|enabled)|disabled)`)},
	{Denied, either(`quota`, `credits`, `billing`, `payment required`, `api.?key`, `unauthori[sz]ed`, `authenticat`, `forbidden`,
		`access denied`, `(invalid|unsupported|unknown) (chain|network|project)`)},
	{Invalid, either(`invalid (argument|param)`, `too many (arguments|param)`, `cannot unmarshal`, `missing value for required argument`,
		`(specify|requires?|without) an? (contract )?address`, `address(es)?( filter)? (is |are )?required`)},
}

func either(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(strings.Join(patterns, "|"))
}

var (
	link                    = regexp.MustCompile(`https?://\S+`)
	suggestion              = regexp.MustCompile(`\[(0x[0-9a-f]+), ?(0x[0-9a-f]+)\]|with the range (\d+) ?- ?(\d+)`)
	anvilHeight, anvilAsked = patterns(`block height is ` + number + ` but requested`), patterns(`but requested was ` + number)
	batchesOff              = either(`not support`, `unsupported`, `disabled`, `not allowed`)
)

// Classify reads an error. The status is that of the HTTP reply, and the code
// and message those of the JSON-RPC error; any of them may be zero.
func Classify(status, code int, message string) Refusal {
	wording := strings.ToLower(message[:min(len(message), maxWording)])
	wording = strings.TrimSpace(link.ReplaceAllString(wording, ""))

	r := Refusal{Kind: kindOf(status, code, wording)}
	switch r.Kind {
	case Behind:
		// anvil has one wording for a block to come and for one whose state it has dropped.
		if firstNumber(anvilHeight, wording) > firstNumber(anvilAsked, wording) {
			r.Kind = Pruned
		}
	case Range:
		r.Limit = firstNumber(blockLimits, wording)
	case Results:
		r.Limit, r.Fit = firstNumber(resultLimits, wording), suggestedSpan(wording)
	case Batch:
		if r.Limit = firstNumber(batchLimits, wording); r.Limit == 0 && batchesOff.MatchString(wording) {
			r.Limit = 1
		}
	}
	return r
}

func kindOf(status, code int, wording string) Kind {
	for _, rule := range rules {
		if rule.pattern.MatchString(wording) {
			return rule.kind
		}
	}
	switch {
	case status == http.StatusTooManyRequests, code == http.StatusTooManyRequests:
		return Throttle
	case code == -32601:
		return Unsupported
	case status == http.StatusRequestEntityTooLarge:
		return Results
	case status == http.StatusRequestTimeout, status == http.StatusGatewayTimeout, status == 524: // 524 is Cloudflare's
		return Timeout
	case status >= 300 && status < 400, status >= http.StatusUnauthorized && status <= http.StatusMethodNotAllowed:
		return Denied
	}
	return Unknown
}

const number = `\b(\d[\d,]*k?)\b`

// The patterns of each list are tried in order: a message often names the size
// that was asked for as well as the cap.
var (
	blockLimits = patterns(`only `+number, `max[^\d]{0,45}`+number, `limit(?:ed)?[^\d]{0,12}(?:0 - )?`+number,
		`(?:up to|at most|over|than|exceeds?|capped at|restricted to|within) (?:a )?`+number, `> ?`+number)
	resultLimits = patterns(`(?:exceeds limit of|max results|your filter:) `+number, number+` (?:logs|results|events|records|entries|rows)`)
	batchLimits  = patterns(`(?:max|limit)[^\d]{0,30}`+number, `(?:more than|up to|at most|over|exceeds?) `+number)
)

func patterns(sources ...string) []*regexp.Regexp {
	compiled := make([]*regexp.Regexp, len(sources))
	for i, source := range sources {
		compiled[i] = regexp.MustCompile(source)
	}
	return compiled
}

func firstNumber(patterns []*regexp.Regexp, wording string) uint64 {
	for _, pattern := range patterns {
		if match := pattern.FindStringSubmatch(wording); match != nil {
			digits := strings.NewReplacer(",", "", "k", "000").Replace(match[1])
			if n, err := strconv.ParseUint(digits, 10, 40); err == nil {
				return n
			}
		}
	}
	return 0
}

func suggestedSpan(wording string) uint64 {
	match := suggestion.FindStringSubmatch(wording)
	if match == nil {
		return 0
	}
	from, fromErr := strconv.ParseUint(match[1]+match[3], 0, 40)
	to, toErr := strconv.ParseUint(match[2]+match[4], 0, 40)
	if fromErr != nil || toErr != nil || to < from {
		return 0
	}
	return to - from + 1
}
