package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/tools"
)

func (a *api) restRoute(op *tools.Operation) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refusal := a.admit(w, r, op); refusal != nil {
			writeError(w, refusal)
			return
		}
		arguments, err := restArguments(w, r, op)
		if _, over := errors.AsType[*http.MaxBytesError](err); over {
			writeError(w, tools.Errorf(tools.CodeTooLarge, "the request is over the limit of %d bytes", maxBody))
			return
		}
		if err != nil {
			writeError(w, tools.Invalid(err))
			return
		}
		result := a.registry.Call(a.access.context(r), op, arguments)
		if result.Err != nil {
			writeError(w, result.Err)
			return
		}
		writeJSON(w, http.StatusOK, result.JSON)
	})
}

func restArguments(w http.ResponseWriter, r *http.Request, op *tools.Operation) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	switch {
	case err != nil:
		return nil, err
	case len(r.URL.RawQuery) > maxBody:
		return nil, &http.MaxBytesError{Limit: maxBody}
	case op.Method == http.MethodPost && r.URL.RawQuery != "":
		// Ignoring them could drop a slippage bound that the caller believes is set.
		return nil, errors.New("a POST takes its arguments in a JSON body, not in the query string")
	case op.Method == http.MethodPost:
		return text.Decode(body)
	case len(body) > 0:
		return nil, errors.New("a GET takes its arguments in the query string, not in a body")
	}
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, fmt.Errorf("the query string: %w", err)
	}
	for name := range op.Input.Properties {
		if inPath(op, name) {
			values.Add(name, r.PathValue(name))
		}
	}
	return queryArguments(op.Input, values)
}

func inPath(op *tools.Operation, name string) bool { return strings.Contains(op.Path, "{"+name+"}") }

// queryArguments respells a query string as JSON strings, which the operation reads
// by its schema. A list is comma-separated or repeated.
func queryArguments(input *jsonschema.Schema, values url.Values) ([]byte, error) {
	arguments := map[string]string{}
	for name, given := range values {
		if s := input.Properties[name]; len(given) > 1 && s != nil && s.Type != "array" {
			return nil, fmt.Errorf("%s is given twice", name)
		}
		arguments[name] = strings.Join(given, ",")
	}
	return json.Marshal(arguments)
}

// unrouted answers a request that only the catch-all of each mux matches.
func unrouted(muxes ...*http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		allowed := slices.DeleteFunc([]string{http.MethodGet, http.MethodPost}, func(method string) bool {
			probe := r.Clone(r.Context())
			probe.Method = method
			return !slices.ContainsFunc(muxes, func(mux *http.ServeMux) bool {
				_, pattern := mux.Handler(probe)
				return pattern != "/"
			})
		})
		if len(allowed) > 0 {
			notAllowed(w, allowed, "this route takes "+strings.Join(allowed, " or "))
			return
		}
		writeError(w, tools.Errorf(tools.CodeNotFound, "no route %q; %s lists them", text.Sanitize(r.URL.Path, 80), openAPIPath))
	})
}

func notAllowed(w http.ResponseWriter, allowed []string, message string) {
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	writeError(w, &tools.Error{Code: "method_not_allowed", Message: message, Status: http.StatusMethodNotAllowed})
}

func writeError(w http.ResponseWriter, e *tools.Error) { writeJSON(w, e.HTTPStatus(), e.JSON()) }

func writeValue(w http.ResponseWriter, value any) {
	body, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		writeError(w, tools.Errorf(tools.CodeInternal, "%v", err))
		return
	}
	writeJSON(w, http.StatusOK, body)
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, "%s\n", body)
}
