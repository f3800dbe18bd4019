package source

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/go-resty/resty/v2"

	"github.com/hookline/hookline/internal/text"
)

type sourcify struct{ chainID uint64 }

// ask leaves out Sourcify's proxy resolution, which misses proxies that we find ourselves.
func (s sourcify) ask(ctx context.Context, client *resty.Client, address common.Address, codehash common.Hash) (Answer, error) {
	reply, err := client.R().SetContext(ctx).
		SetQueryParam("fields", "compilation,abi,deployment,runtimeBytecode.onchainBytecode").
		Get(fmt.Sprintf("/v2/contract/%d/%s", s.chainID, text.Hex(address)))
	if err != nil {
		return Answer{}, unreachable(err)
	}
	answer, ok := parseSourcify(reply.StatusCode(), reply.Body(), codehash)
	if !ok {
		return Answer{}, unexpected(reply)
	}
	answer.URL = fmt.Sprintf("https://repo.sourcify.dev/%d/%s", s.chainID, text.Hex(address))
	return answer, nil
}

func parseSourcify(status int, body []byte, codehash common.Hash) (Answer, bool) {
	var contract struct {
		Match           json.RawMessage // tells null from absent
		RuntimeMatch    string
		ABI             json.RawMessage
		Compilation     struct{ Name string }
		Deployment      struct{ Deployer string }
		RuntimeBytecode struct{ OnchainBytecode string }
	}
	if json.Unmarshal(body, &contract) != nil || contract.Match == nil {
		return Answer{}, false // also the 404 of a wrong base URL
	}
	if string(contract.Match) == "null" {
		return Answer{Status: None}, status == http.StatusNotFound || status == http.StatusOK
	}
	if status != http.StatusOK {
		return Answer{}, false
	}
	// A match of the creation code alone vouches for nothing: a constructor may return any code.
	if contract.RuntimeMatch == "" || isOtherCode(contract.RuntimeBytecode.OnchainBytecode, codehash) {
		return Answer{Status: None}, true
	}
	answer := Answer{Status: Partial, Name: contract.Compilation.Name, Functions: mutators(contract.ABI)}
	if contract.RuntimeMatch == "exact_match" {
		answer.Status = Exact
	}
	answer.Deployer, _ = text.Address(contract.Deployment.Deployer) // often absent
	return answer, true
}

type blockscout struct{ key, explorerURL string }

func (b blockscout) ask(ctx context.Context, client *resty.Client, address common.Address, codehash common.Hash) (Answer, error) {
	request := client.R().SetContext(ctx)
	if b.key != "" {
		request.SetQueryParam("apikey", b.key)
	}
	reply, err := request.Get("/api/v2/smart-contracts/" + text.Hex(address))
	if err != nil {
		return Answer{}, unreachable(err)
	}
	answer, ok := parseBlockscout(reply.Body(), codehash)
	if !ok || !reply.IsSuccess() {
		return Answer{}, unexpected(reply)
	}
	if b.explorerURL != "" {
		answer.URL = strings.TrimRight(b.explorerURL, "/") + "/address/" + text.Hex(address)
	}
	return answer, nil
}

func parseBlockscout(body []byte, codehash common.Hash) (Answer, bool) {
	var contract struct {
		Verified *bool   `json:"is_verified"`
		Fully    bool    `json:"is_fully_verified"`
		Changed  bool    `json:"is_changed_bytecode"`
		Code     *string `json:"deployed_bytecode"`
		Name     string
		ABI      json.RawMessage
	}
	if json.Unmarshal(body, &contract) != nil || contract.Verified == nil && contract.Code == nil {
		return Answer{}, false
	}
	// An unverified contract may carry the name and ABI of a look-alike.
	if contract.Verified == nil || !*contract.Verified || contract.Changed || contract.Code != nil && isOtherCode(*contract.Code, codehash) {
		return Answer{Status: None}, true
	}
	answer := Answer{Status: Partial, Name: contract.Name, Functions: mutators(contract.ABI)}
	if contract.Fully {
		answer.Status = Exact
	}
	return answer, true
}

// isOtherCode reports whether a service verified code that is not there now.
func isOtherCode(hexCode string, codehash common.Hash) bool {
	code := common.FromHex(hexCode)
	return len(code) > 0 && crypto.Keccak256Hash(code) != codehash
}
