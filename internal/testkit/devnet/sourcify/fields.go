package sourcify

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
)

// fields are the optional parts of a reply, with the sub-fields that may be selected.
// Those that describe does not fill in are served as null.
var fields = map[string][]string{
	"compilation":      {"language", "compiler", "compilerVersion", "compilerSettings", "name", "fullyQualifiedName"},
	"deployment":       {"transactionHash", "blockNumber", "transactionIndex", "deployer"},
	"creationBytecode": bytecodeFields,
	"runtimeBytecode":  append([]string{"immutableReferences"}, bytecodeFields...),
	"signatures":       {"function", "event", "error"},

	"abi": nil, "sources": nil, "proxyResolution": nil, "metadata": nil, "sourceIds": nil, "userdoc": nil, "devdoc": nil,
	"storageLayout": nil, "transientStorageLayout": nil, "additionalInput": nil, "stdJsonInput": nil, "stdJsonOutput": nil,
}

var bytecodeFields = []string{
	"onchainBytecode", "recompiledBytecode", "sourceMap", "linkReferences", "cborAuxdata", "transformations", "transformationValues",
}

func (s *Server) describe(ctx context.Context, address common.Address, c Contract) object {
	a := c.Artifact
	return object{
		"abi":     a.ABI,
		"sources": object{a.File: object{"content": c.Source}},
		"compilation": object{
			"language": "Solidity", "compiler": "solc", "compilerVersion": c.Compiler,
			"compilerSettings": object{"evmVersion": "cancun", "optimizer": object{"enabled": true, "runs": 200}},
			"name":             a.Name, "fullyQualifiedName": a.File + ":" + a.Name,
		},
		"deployment": object{
			"transactionHash": crypto.Keccak256Hash(address[:]), "blockNumber": "1", "transactionIndex": "0", "deployer": c.Deployer.Hex(),
		},
		"creationBytecode": object{"recompiledBytecode": hexutil.Bytes(a.Creation)},
		"runtimeBytecode": object{
			"onchainBytecode": hexutil.Bytes(c.Code), "recompiledBytecode": hexutil.Bytes(a.Runtime), "immutableReferences": a.Immutables,
		},
		"proxyResolution": s.proxyResolution(ctx, address),
	}
}

func (s *Server) proxyResolution(ctx context.Context, address common.Address) object {
	kind, target, err := s.resolve(ctx, address)
	if err != nil {
		return object{"proxyResolutionError": object{"customCode": "proxy_resolution_error", "message": "Error while running proxy detection"}}
	}
	if kind == "" {
		return object{"isProxy": false, "proxyType": nil, "implementations": []object{}}
	}
	implementation := object{"address": target.Hex()}
	if c, ok := s.contract(target); ok {
		implementation["name"] = c.Artifact.Name
	}
	return object{"isProxy": true, "proxyType": kind, "implementations": []object{implementation}}
}

// selection is the fields or omit parameter.
type selection struct {
	names []string
	omit  bool
}

func parseSelection(query url.Values) (selection, error) {
	switch {
	case query.Has("fields") && query.Has("omit"):
		return selection{}, errors.New("fields and omit cannot be used together")
	case query.Get("fields") == "all":
		return selection{omit: true}, nil
	case !query.Has("fields") && !query.Has("omit"):
		return selection{}, nil
	}
	chosen := selection{strings.Split(query.Get("fields")+query.Get("omit"), ","), query.Has("omit")}
	for _, name := range chosen.names {
		field, sub, nested := strings.Cut(name, ".")
		if subs, known := fields[field]; !known || nested && !slices.Contains(subs, sub) {
			return selection{}, fmt.Errorf("%s is not a valid field", name)
		}
	}
	return chosen, nil
}

func (s selection) wants(names ...string) bool {
	return s.omit != slices.ContainsFunc(names, func(name string) bool { return slices.Contains(s.names, name) })
}

func (s selection) copy(body, all object) {
	for field, subs := range fields {
		if subs == nil && s.wants(field) {
			body[field] = all[field]
		}
		from, _ := all[field].(object)
		part := object{}
		for _, sub := range subs {
			if s.wants(field, field+"."+sub) {
				part[sub] = from[sub]
				body[field] = part
			}
		}
	}
}

// wellFormed accepts lower case or the right checksum, as Sourcify's parser does.
func wellFormed(text string, address common.Address) bool {
	return text == address.Hex() || text == strings.ToLower(address.Hex())
}
