package main

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	pageWidth  = 100
	labelWidth = 13
)

var longHex = regexp.MustCompile(`0x[[:xdigit:]]{40,}`)

// abridge cuts the addresses and hashes in a sentence to their first digits.
func abridge(s string) string {
	return longHex.ReplaceAllStringFunc(s, func(hex string) string { return strings.ToLower(hex[:10]) + "…" })
}

// page lays the demo out as numbered sections.
type page struct {
	out      io.Writer
	sections int
}

func (p *page) say(format string, args ...any) { fmt.Fprintf(p.out, format+"\n", args...) }

func (p *page) section(title string) {
	if p.sections++; p.sections > 1 {
		p.say("")
	}
	heading := fmt.Sprintf("── %d. %s ", p.sections, title)
	p.say("%s%s", heading, strings.Repeat("─", max(0, pageWidth-len([]rune(heading)))))
}

// item prints text beside a label, which may be empty, and wraps it under itself.
func (p *page) item(label, format string, args ...any) {
	line := fmt.Appendf(nil, "%-*s", labelWidth-1, label)
	for word := range strings.FieldsSeq(fmt.Sprintf(format, args...)) {
		if len(line) >= labelWidth && utf8.RuneCount(line)+1+utf8.RuneCountInString(word) > pageWidth {
			p.say("%s", line)
			line = bytes.Repeat([]byte(" "), labelWidth-1)
		}
		line = append(append(line, ' '), word...)
	}
	p.say("%s", line)
}
