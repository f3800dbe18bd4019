// Package text reads what people write and tames what strangers write.
package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// ReadFile reads a text file of at most limit bytes and cleans it with Decode.
func ReadFile(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()

	raw, err := io.ReadAll(io.LimitReader(f, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(raw)) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d bytes", path, limit)
	}
	clean, err := Decode(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return clean, nil
}

// Decode turns UTF-8 or UTF-16 text, with or without a byte order mark and with
// any line endings, into plain UTF-8 with line feeds.
func Decode(raw []byte) ([]byte, error) {
	if order, ok := utf16Order(raw); ok {
		if len(raw)%2 != 0 {
			return nil, errors.New("the UTF-16 text is cut off in the middle of a character")
		}
		var err error
		if raw, err = unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Bytes(raw); err != nil {
			return nil, fmt.Errorf("decode UTF-16: %w", err)
		}
	}
	if !utf8.Valid(raw) || bytes.IndexByte(raw, 0) >= 0 {
		return nil, errors.New("not UTF-8 or UTF-16 text; save it as UTF-8")
	}
	raw = bytes.TrimLeft(raw, "\uFEFF")
	raw = bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(raw, []byte("\r"), []byte("\n")), nil
}

// utf16Order recognises UTF-16 by its byte order mark or, since our formats all
// begin with ASCII, by a zero in one of the first two bytes.
func utf16Order(raw []byte) (unicode.Endianness, bool) {
	switch {
	case len(raw) < 2:
		return unicode.BigEndian, false
	case raw[0] == 0xFF && raw[1] == 0xFE, raw[0] != 0 && raw[1] == 0:
		return unicode.LittleEndian, true
	case raw[0] == 0xFE && raw[1] == 0xFF, raw[0] == 0 && raw[1] != 0:
		return unicode.BigEndian, true
	}
	return unicode.BigEndian, false
}
