package near

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/btcsuite/btcd/btcutil/base58"
)

// publishedKey signs every quote of NEAR's own deployment. It comes from NEAR's SDK.
const publishedKey = "ed25519:reYaWhvwu8Jzo3WUM3zhn6VrhuMEF4eADL17qtRVifc"

// The fields under the signature. An optional one counts only if it is not empty or zero.
var (
	signedRequest = []string{
		"dry", "swapType", "slippageTolerance", "originAsset", "depositType", "destinationAsset",
		"amount", "refundTo", "refundType", "recipient", "recipientType", "deadline",
	}
	optionalRequest = []string{"quoteWaitingTimeMs", "referral", "virtualChainRecipient", "virtualChainRefundRecipient", "customRecipientMsg"}
	signedQuote     = []string{
		"amountIn", "amountInFormatted", "amountInUsd", "minAmountIn",
		"amountOut", "amountOutFormatted", "amountOutUsd", "minAmountOut",
	}
	optionalOrder = []string{
		"depositAddress", "depositMemo", "deadline", "timeWhenInactive", "timeEstimate",
		"virtualChainRecipient", "virtualChainRefundRecipient", "customRecipientMsg", "refundFee", "withdrawFee",
	}
)

func parseKey(s string) (ed25519.PublicKey, error) {
	key := decodeEd25519(s)
	if len(key) != ed25519.PublicKeySize {
		return nil, errors.New(`HOOKLINE_NEAR_SIGNING_KEY must be "ed25519:" and a public key in base58`)
	}
	return key, nil
}

func decodeEd25519(s string) []byte {
	if len(s) > 128 {
		return nil
	}
	return base58.Decode(strings.TrimPrefix(s, "ed25519:"))
}

// signedReply is a reply's fields by their exact names.
type signedReply struct {
	Signature, Timestamp string
	QuoteRequest, Quote  map[string]any
}

// verify reports whether key signed the reply, as it was read into used.
func verify(raw []byte, used quoteReply, key ed25519.PublicKey) bool {
	var reply signedReply
	if json.Unmarshal(raw, &reply) != nil {
		return false
	}
	// encoding/json fills a struct from keys in any letter case, so an unsigned
	// "DEPOSITADDRESS" could have overwritten the signed one. Read only the signed
	// fields again, and require the same result.
	request, quote := reply.signed()
	var again quoteReply
	only, err := json.Marshal(signedReply{QuoteRequest: request, Quote: quote})
	if err != nil || json.Unmarshal(only, &again) != nil || again.QuoteRequest != used.QuoteRequest {
		return false
	}
	if !used.QuoteRequest.Dry && again.Quote != used.Quote {
		return false
	}
	if reply.QuoteRequest == nil {
		return false
	}
	for _, origin := range spellings(used.QuoteRequest.OriginAsset) {
		for _, destination := range spellings(used.QuoteRequest.DestinationAsset) {
			reply.QuoteRequest["originAsset"], reply.QuoteRequest["destinationAsset"] = origin, destination
			if ed25519.Verify(key, reply.message(), decodeEd25519(reply.Signature)) {
				return true
			}
		}
	}
	return false
}

// Message is the text that the signature of a quote reply covers.
func Message(raw []byte) ([]byte, error) {
	var reply signedReply
	err := json.Unmarshal(raw, &reply)
	return reply.message(), err
}

// signed picks the fields under the signature. An optional one that does not count is nil.
func (r signedReply) signed() (request, quote map[string]any) {
	request = pick(r.QuoteRequest, signedRequest, optionalRequest)
	if r.QuoteRequest["dry"] == true {
		return request, pick(r.Quote, signedQuote, nil)
	}
	return request, pick(r.Quote, signedQuote, optionalOrder)
}

func pick(from map[string]any, always, optional []string) map[string]any {
	picked := map[string]any{}
	for _, name := range always {
		if value, ok := from[name]; ok {
			picked[name] = value
		}
	}
	for _, name := range optional {
		picked[name] = nil
		if value := from[name]; value != "" && value != 0.0 {
			picked[name] = value
		}
	}
	return picked
}

// message is the base58 text of the SHA-256 of the signed fields, as one JSON object
// with sorted keys. A quote's field replaces the request's, even when it is absent.
func (r signedReply) message() []byte {
	fields, quote := r.signed()
	maps.Copy(fields, quote)
	maps.DeleteFunc(fields, func(name string, value any) bool {
		return value == nil && (slices.Contains(optionalRequest, name) || slices.Contains(optionalOrder, name))
	})
	fields["timestamp"] = r.Timestamp
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(fields) // values that came from JSON always encode
	sum := sha256.Sum256(bytes.TrimSpace(encoded.Bytes()))
	return []byte(base58.Encode(sum[:]))
}
