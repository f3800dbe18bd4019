// Package paypage shows a payment link to a person. The page has no script and
// loads nothing, and the server stores nothing: the link holds the whole request.
package paypage

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"strings"

	"github.com/skip2/go-qrcode"

	"github.com/hookline/hookline/internal/payments"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	style string

	page = template.Must(template.New("page").Parse(pageSource))
)

// Reader explains a link by its query string. *payments.Service is one.
type Reader interface {
	ReadLink(ctx context.Context, query string) (payments.Invoice, error)
}

type view struct {
	Style   template.CSS
	Problem string
	Outage  bool
	payments.Invoice
	WalletURI template.URL
	QR        *qr
}

// Handler serves the page. Mount it at GET /pay.
func Handler(links Reader) http.Handler {
	sum := sha256.Sum256([]byte(style))
	csp := "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) +
		"'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Type", "text/html; charset=utf-8")
		h.Set("Content-Security-Policy", csp)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-store")

		v := view{Style: template.CSS(style)}
		invoice, err := links.ReadLink(r.Context(), r.URL.RawQuery)
		switch failed, ok := errors.AsType[*payments.Error](err); {
		case ok && len(failed.Unavailable) > 0:
			v.Outage = true
			h.Set("Retry-After", "10")
			w.WriteHeader(http.StatusServiceUnavailable)
		case err != nil:
			v.Problem = err.Error()
			w.WriteHeader(http.StatusBadRequest)
		default:
			v.show(invoice)
		}
		_ = page.Execute(w, v) // it fails only when the visitor has left
	})
}

func (v *view) show(invoice payments.Invoice) {
	v.Invoice = invoice
	if invoice.DirectURI != nil {
		// Safe as a link: its scheme is one of ours, and the rest was checked or escaped.
		v.WalletURI, v.QR = template.URL(*invoice.DirectURI), draw(*invoice.DirectURI)
	} else if invoice.Request.Amount == nil && invoice.Request.AmountRaw == nil {
		v.QR = draw(*invoice.Request.Recipient)
	}
}

// qr is a QR code as an SVG path on a grid of Size × Size, quiet zone included.
type qr struct {
	Size int
	Path string
}

// draw returns nil for content that no QR code can hold.
func draw(content string) *qr {
	code, err := qrcode.New(content, qrcode.Medium)
	if err != nil {
		return nil
	}
	modules := code.Bitmap()
	var path strings.Builder
	for y, row := range modules {
		for x, dark := range row {
			if dark {
				fmt.Fprintf(&path, "M%d %dh1v1h-1z", x, y)
			}
		}
	}
	return &qr{Size: len(modules), Path: path.String()}
}
