// Package jsonscan walks JSON in place, without allocating.
//
// Decoding logs is the indexer's largest cost, and they are nearly all hex
// strings, whose ends one vectorised search finds. The scanner checks the
// structure that it is asked to walk, but only the nesting of what it skips.
package jsonscan

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// Scanner reads one document. After an error every read returns a zero value
// and every loop ends, so a caller checks [Scanner.End] once.
type Scanner struct {
	data []byte
	pos  int
	err  error
}

// New starts at the beginning of data.
func New(data []byte) *Scanner { return &Scanner{data: data} }

// Fail stops the scan, saying what was expected at this place.
func (s *Scanner) Fail(expected string) {
	if s.err == nil {
		s.err = fmt.Errorf("expected %s at byte %d", expected, s.pos)
	}
	s.pos = len(s.data)
}

// End returns the first error, or an error if anything but white space is left.
func (s *Scanner) End() error {
	if s.Peek(); s.pos < len(s.data) {
		s.Fail("the end")
	}
	return s.err
}

// Peek returns the first byte of the next token, or zero at the end.
func (s *Scanner) Peek() byte {
	for ; s.pos < len(s.data); s.pos++ {
		if c := s.data[s.pos]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (s *Scanner) take(c byte) bool {
	if (s.pos == len(s.data) || s.data[s.pos] != c) && s.Peek() != c {
		return false
	}
	s.pos++
	return true
}

func (s *Scanner) expect(c byte) bool {
	if s.take(c) {
		return true
	}
	s.Fail(string(c))
	return false
}

// Elements loops over an array. The loop's body must read one value.
func (s *Scanner) Elements(yield func() bool) {
	if !s.expect('[') || s.take(']') {
		return
	}
	for yield() {
		if !s.take(',') {
			s.expect(']')
			return
		}
	}
}

// Fields loops over the keys of an object. The loop's body must read one value.
func (s *Scanner) Fields(yield func(key []byte) bool) {
	if !s.expect('{') || s.take('}') {
		return
	}
	for {
		if key := s.text(); !s.expect(':') || !yield(key) {
			return
		}
		if !s.take(',') {
			s.expect('}')
			return
		}
	}
}

// text reads a string and returns what stands between its quotes, escapes as they are.
func (s *Scanner) text() []byte {
	if !s.expect('"') {
		return nil
	}
	start := s.pos
	for {
		n := bytes.IndexByte(s.data[s.pos:], '"')
		if n < 0 {
			s.Fail("the end of a string")
			return nil
		}
		end := s.pos + n
		s.pos = end + 1
		escaped := false
		for i := end - 1; s.data[i] == '\\'; i-- {
			escaped = !escaped
		}
		if !escaped {
			return s.data[start:end]
		}
	}
}

// Raw reads any value and returns its text.
func (s *Scanner) Raw() []byte {
	first := s.Peek()
	start := s.pos
	switch first {
	case '"':
		s.text()
	case '{', '[':
		s.skipNested()
	default:
		for s.pos < len(s.data) && isLiteral(s.data[s.pos]) {
			s.pos++
		}
		if s.pos == start {
			s.Fail("a value")
		}
	}
	if s.err != nil {
		return nil
	}
	return s.data[start:s.pos]
}

func isLiteral(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || c == '-' || c == '+' || c == '.' || c == 'E'
}

func (s *Scanner) skipNested() {
	for depth := 0; s.pos < len(s.data); {
		switch s.data[s.pos] {
		case '"':
			s.text()
			continue
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		s.pos++
		if depth == 0 {
			return
		}
	}
	s.Fail("a closing bracket")
}

// digits reads a string that begins with 0x and returns the rest.
func (s *Scanner) digits() []byte {
	t := s.text()
	if len(t) < 2 || t[0] != '0' || t[1]|0x20 != 'x' {
		s.Fail("a hex string")
		return nil
	}
	return t[2:]
}

// Quantity reads a hex number of at most 64 bits.
func (s *Scanner) Quantity() uint64 {
	digits := s.digits()
	var n uint64
	var seen uint16
	for _, digit := range digits {
		value := pairs[uint16(digit)<<8|'0']
		n, seen = n<<4|uint64(value), seen|value
	}
	if len(digits) == 0 || len(digits) > 16 || seen > 0xff {
		s.Fail("a hex number")
		return 0
	}
	return n
}

// Fixed reads a hex string that fills into exactly.
func (s *Scanner) Fixed(into []byte) {
	// The length is known, which saves the search for the closing quote.
	if rest, end := s.data[s.pos:], 3+2*len(into); end < len(rest) && rest[end] == '"' && string(rest[:3]) == `"0x` {
		s.pos += end + 1
		s.decode(into, rest[3:end])
		return
	}
	s.decode(into, s.digits())
}

// Bytes reads a hex string of any length into memory that it gets from alloc.
func (s *Scanner) Bytes(alloc func(size int) []byte) []byte {
	digits := s.digits()
	into := alloc(len(digits) / 2)
	s.decode(into, digits)
	return into
}

// pairs maps two hex digits to their byte, and any other pair to more than 0xff.
// It takes half the look-ups of encoding/hex, and no branch.
var pairs = func() (table [1 << 16]uint16) {
	const digits = "0123456789abcdefABCDEF"
	value := func(i int) uint16 { return uint16(i - i/16*6) }
	for i := range table {
		table[i] = 0x100
	}
	for hi := range len(digits) {
		for lo := range len(digits) {
			table[uint16(digits[lo])<<8|uint16(digits[hi])] = value(hi)<<4 | value(lo)
		}
	}
	return table
}()

func (s *Scanner) decode(into, digits []byte) {
	if len(digits) != 2*len(into) {
		s.Fail(fmt.Sprintf("%d hex digits", 2*len(into)))
		return
	}
	var seen uint16
	for len(into) >= 4 && len(digits) >= 8 {
		w := binary.LittleEndian.Uint64(digits)
		a, b, c, d := pairs[uint16(w)], pairs[uint16(w>>16)], pairs[uint16(w>>32)], pairs[uint16(w>>48)]
		into[0], into[1], into[2], into[3] = byte(a), byte(b), byte(c), byte(d)
		seen |= a | b | c | d
		into, digits = into[4:], digits[8:]
	}
	for i := range into {
		b := pairs[binary.LittleEndian.Uint16(digits[2*i:])]
		into[i] = byte(b)
		seen |= b
	}
	if seen > 0xff {
		s.Fail("hex digits")
	}
}
