package tools_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/big"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/tools"
)

type order struct {
	Amount  string   `json:"amount"`
	Bps     *int     `json:"bps,omitempty" min:"1" max:"300"`
	Nonce   int64    `json:"nonce,omitempty"`
	Confirm bool     `json:"confirm,omitempty"`
	Tokens  []string `json:"tokens,omitempty" min:"1" max:"2"`
	Mode    string   `json:"mode,omitempty" enum:"fast,safe"`
	Label   string   `json:"label,omitempty" max:"3"`
}

type nothing struct{}

var (
	quiet = slog.New(slog.DiscardHandler)
	echo  = tools.Define(tools.Spec{Name: "echo"}, func(_ context.Context, in order) (order, error) { return in, nil })
)

func call(t testing.TB, op *tools.Operation, arguments string) tools.Result {
	registry, err := tools.NewRegistry(quiet, tools.Set{Operations: []*tools.Operation{op}})
	require.NoError(t, err)
	return registry.Call(t.Context(), op, []byte(arguments))
}

func failing(err error) func(context.Context, nothing) (nothing, error) {
	return func(context.Context, nothing) (nothing, error) { return nothing{}, err }
}

func TestArgumentsWithOneReadingAreTakenExactly(t *testing.T) {
	for given, want := range map[string]string{
		`{"amount":"1","nonce":9007199254740993}`:              `{"amount":"1","nonce":9007199254740993}`,
		`{"amount":"1","bps":50.0,"nonce":1e3}`:                `{"amount":"1","bps":50,"nonce":1000}`,
		`{"amount":0.1,"bps":" 3 ","confirm":"True"}`:          `{"amount":"0.1","bps":3,"confirm":true}`,
		`{"amount":1e-7,"bps":"","confirm":"false","mode":""}`: `{"amount":"0.0000001"}`,
		`{"amount":0.123456789012345678,"bps":"null"}`:         `{"amount":"0.123456789012345678"}`,
		`{"amount":1e21,"nonce":"9007199254740993"}`:           `{"amount":"1000000000000000000000","nonce":9007199254740993}`,
		`{"amount":["1"],"tokens":"a","mode":"FAST"}`:          `{"amount":"1","tokens":["a"],"mode":"fast"}`,
		`{"amount":"1","tokens":"a, b"}`:                       `{"amount":"1","tokens":["a","b"]}`,
		`"{\"amount\":\"1\",\"tokens\":\"[\\\"a\\\"]\"}"`:      `{"amount":"1","tokens":["a"]}`,
		`{"amount":"1","bps":null,"confirm":null}`:             `{"amount":"1"}`,
		`{"amount":"1","confirm":true,"label":"日本語"}`:          `{"amount":"1","confirm":true,"label":"日本語"}`,
	} {
		assert.Equal(t, want, call(t, echo, given).Text)
	}
}

func TestBadArgumentsGetOneCause(t *testing.T) {
	for given, want := range map[string]string{
		``:                `amount is required`,
		`{"amount":null}`: `amount is required`,
		`[]`:              `the arguments must be a JSON object, not []`,
		`{"Amount":"1"}`:  `unknown argument "Amount"; expected amount, bps, nonce, confirm, tokens, mode, label`,

		`{"amount":0.30000000000000004}`:              `amount must be a string in quotes, not 0.30000000000000004`,
		`{"amount":true}`:                             `amount must be a string in quotes, not true`,
		`{"amount":"1","amount":"2"}`:                 `line 1, column 22: "amount" is given twice`,
		`{"amount":"1","confirm":"yes"}`:              `confirm must be true or false, not "yes"`,
		`{"amount":"1","confirm":1}`:                  `confirm must be true or false, not 1`,
		`{"amount":"1","bps":"0.5%"}`:                 `bps must be a whole number from 1 to 300, not "0.5%"`,
		`{"amount":"1","bps":"2.5"}`:                  `bps must be a whole number from 1 to 300, not 2.5`,
		`{"amount":"1","bps":50.0000000000000000001}`: `bps is out of range: number 50.0000000000000000001`,
		`{"amount":"1","bps":0}`:                      `bps must be a whole number from 1 to 300, not 0`,
		`{"amount":"1","nonce":1e999999999}`:          `nonce must be a whole number, not 1e999999999`,
		`{"amount":"1","nonce":9223372036854775808}`:  `nonce is out of range: number 9223372036854775808`,
		`{"amount":"1","tokens":[]}`:                  `tokens must be a list of from 1 to 2 items, not []`,
		`{"amount":"1","tokens":["a",null]}`:          `tokens[1] must be a string in quotes, not null`,
		`{"amount":"1","mode":"slow"}`:                `mode must be one of ["fast","safe"], not "slow"`,
		`{"amount":"1","label":"four"}`:               `label must be a string in quotes of at most 3 characters, not "four"`,
	} {
		result := call(t, echo, given)
		require.NotNil(t, result.Err, given)
		assert.Equal(t, want, result.Err.Message)
		assert.Equal(t, 400, result.Err.HTTPStatus())
	}
	assert.Contains(t, call(t, echo, `{"amount":"`+strings.Repeat("1", 256<<10)+`"}`).Text, "over the limit of 262144")
}

func FuzzArguments(f *testing.F) {
	f.Add(`{"amount":"1","bps":5e1,"tokens":["a"],"confirm":true}`)
	f.Add(`{"amount":"1","nonce":-0.0e-99}`)
	f.Fuzz(func(t *testing.T, arguments string) {
		result := call(t, echo, arguments)
		assert.True(t, json.Valid(result.JSON))
		if result.Err != nil {
			assert.Equal(t, tools.CodeInvalid, result.Err.Code)
		}
	})
}

func TestResultsMatchTheirSchema(t *testing.T) {
	type rule struct {
		OK    *bool    `json:"ok"`
		Notes []string `json:"notes"`
	}
	type tagged struct {
		Tags []string `json:"tags"`
	}
	type report struct {
		tagged
		Hook   common.Address `json:"hook"`
		Rules  []rule         `json:"rules"`
		Worst  *rule          `json:"worst"`
		Absent *rule          `json:"absent,omitempty"`
		Unset  []string       `json:"unset,omitzero"`
		Counts map[string]int `json:"counts"`
	}
	cached := &report{Rules: []rule{{}}, Worst: &rule{OK: new(false)}}
	op := tools.Define(tools.Spec{}, func(context.Context, nothing) (*report, error) { return cached, nil })
	result := call(t, op, "")
	assert.Equal(t, `{"tags":[],"hook":"0x0000000000000000000000000000000000000000","rules":[{"ok":null,"notes":[]}],"worst":{"ok":false,"notes":[]},"counts":{}}`, result.Text)
	assert.Nil(t, cached.Rules[0].Notes, "the handler's value is not touched")

	schema, err := op.Output.Resolve(nil)
	require.NoError(t, err)
	var value map[string]any
	require.NoError(t, json.Unmarshal(result.JSON, &value))
	require.NoError(t, schema.Validate(value))
	value["rules"] = nil
	assert.Error(t, schema.Validate(value))
}

func TestTypesThatClientsWouldRejectCannotBeDefined(t *testing.T) {
	assert.Panics(t, func() { define[struct{ V any }]() })
	assert.Panics(t, func() { define[struct{ V *big.Int }]() })
	assert.Panics(t, func() { define[struct{ V json.RawMessage }]() })
	assert.Panics(t, func() { define[struct{ V []byte }]() })
	assert.Panics(t, func() { define[[]string]() })
}

func define[Out any]() {
	tools.Define(tools.Spec{}, func(context.Context, nothing) (out Out, err error) { return out, nil })
}

func TestBothResultStyles(t *testing.T) {
	summary := func(nothing) string { return "two\nlines" }
	moved := &tools.Error{Code: "price_moved", Message: "it\nmoved", Status: 409, Details: map[string]int{"now": 2}}
	assert.Equal(t, "two lines\n"+`{"summary":"two lines"}`, call(t, tools.DefineSummarized(tools.Spec{}, failing(nil), summary), "").Text)
	assert.Equal(t, "Error (price_moved): it moved", call(t, tools.DefineSummarized(tools.Spec{}, failing(moved), summary), "").Text)

	result := call(t, tools.Define(tools.Spec{}, failing(fmt.Errorf("wrapped: %w", moved))), "")
	assert.Equal(t, `{"error":"it moved","code":"price_moved","now":2}`, result.Text)
	assert.Equal(t, 409, result.Err.HTTPStatus())
}

func TestFaultsAreContained(t *testing.T) {
	panics := tools.Define(tools.Spec{Name: "x"}, func(context.Context, nothing) (nothing, error) { panic("a secret") })
	result := call(t, panics, "")
	assert.Equal(t, tools.CodeInternal, result.Err.Code)
	assert.NotContains(t, result.Text, "secret")

	slow := tools.Define(tools.Spec{Timeout: time.Millisecond}, func(ctx context.Context, _ nothing) (nothing, error) {
		<-ctx.Done()
		return nothing{}, ctx.Err()
	})
	assert.Equal(t, tools.CodeTimeout, call(t, slow, "").Err.Code)

	keyed := fmt.Errorf("asking: %w", &url.Error{Op: "Post", URL: "https://rpc.example/KEY", Err: errors.New("refused")})
	assert.Equal(t, `{"error":"asking: refused","code":"upstream_error"}`, call(t, tools.Define(tools.Spec{}, failing(keyed)), "").Text)
}

func TestNamesAreUnique(t *testing.T) {
	set := tools.Set{Name: "twice", Operations: []*tools.Operation{echo}}
	_, err := tools.NewRegistry(quiet, set, set)
	assert.ErrorContains(t, err, "echo is taken")
}

func find(registry *tools.Registry, name string) *tools.Operation {
	return registry.Operations[slices.IndexFunc(registry.Operations, func(op *tools.Operation) bool { return op.Name == name })]
}
