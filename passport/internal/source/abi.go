package source

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hookline/hookline/internal/text"
)

const (
	maxFunctions       = 256
	maxSignatureLength = 200
)

type parameter struct {
	Type       string
	Components []parameter
}

// mutators returns the signatures of an ABI's state-changing functions. The
// ABI is a stranger's, and one that cannot be read has none.
func mutators(abi json.RawMessage) []string {
	var entries text.List[struct {
		Type, Name, StateMutability string
		Constant                    bool
		Inputs                      []parameter
	}]
	if json.Unmarshal(abi, &entries) != nil {
		return nil
	}
	var signatures []string
	for _, e := range entries {
		if e.Type == "function" && !e.Constant && e.StateMutability != "view" && e.StateMutability != "pure" {
			signatures = append(signatures, text.Sanitize(e.Name+tuple(e.Inputs, 0), maxSignatureLength))
		}
	}
	slices.Sort(signatures)
	return signatures[:min(len(signatures), maxFunctions)]
}

func tuple(parameters []parameter, depth int) string {
	const maxDepth = 8
	types := make([]string, len(parameters))
	for i, p := range parameters {
		types[i] = p.Type
		if dimensions, ok := strings.CutPrefix(p.Type, "tuple"); ok && depth < maxDepth {
			types[i] = tuple(p.Components, depth+1) + dimensions
		}
	}
	return "(" + strings.Join(types, ",") + ")"
}
