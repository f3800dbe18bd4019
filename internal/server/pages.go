package server

import (
	"html/template"
	"net/http"

	"github.com/hookline/hookline/internal/tools"
)

// refusal answers a request that is not let in.
type refusal func(http.ResponseWriter, *http.Request, *tools.Error)

var refusalPage = template.Must(template.New("").Parse(`<!doctype html><html lang="en">
<meta name="viewport" content="width=device-width"><title>Hookline</title>
{{if .Busy}}<h1>Please try again shortly</h1>
<p>There have been too many requests from your network. Reload this page in a minute.</p>
{{else}}<h1>This page cannot be shown at this address</h1>
<p>Please tell whoever gave you the link. The server's operator needs to know this: {{.Reason}}.</p>
{{end}}</html>`))

// refuseByRoute tells the visitor of a page what writeError tells a program.
func refuseByRoute(mux *http.ServeMux, pages map[string]http.Handler) refusal {
	return func(w http.ResponseWriter, r *http.Request, e *tools.Error) {
		if _, pattern := mux.Handler(r); pages[pattern] == nil {
			writeError(w, e)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(e.HTTPStatus())
		_ = refusalPage.Execute(w, map[string]any{"Busy": e.Code == tools.CodeRateLimited, "Reason": e.Message}) // it fails only when the visitor has left
	}
}
