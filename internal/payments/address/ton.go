package address

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"strings"
)

// tonAddress is TEP-2's friendly form: flags, workchain, account hash and CRC.
type tonAddress [36]byte

const (
	tonBounceable    = 0x11
	tonNonBounceable = 0x51
	tonTestnet       = 0x80
)

var (
	errTONShape = errors.New("it must be 48 base64 characters, or a workchain, a colon and 64 hex digits")
	toURLSafe   = strings.NewReplacer("+", "-", "/", "_")
)

func (a tonAddress) account() [33]byte { return [33]byte(a[1:34]) }

// checkTON keeps the bounce flag as given, since it changes what a transfer does.
func checkTON(s string) (string, error) {
	a, err := decodeTON(s)
	return base64.URLEncoding.EncodeToString(a[:]), err
}

func decodeTON(s string) (a tonAddress, err error) {
	if workchain, hash, ok := strings.Cut(s, ":"); ok {
		return decodeRawTON(workchain, hash)
	}
	raw, err := base64.URLEncoding.DecodeString(toURLSafe.Replace(s))
	if err != nil || len(s) != 48 || len(raw) != len(a) {
		return a, errTONShape
	}
	a = tonAddress(raw)
	switch flags := a[0] &^ tonTestnet; {
	case flags != tonBounceable && flags != tonNonBounceable, a[1] != 0 && a[1] != 0xff:
		return a, errTONShape
	case binary.BigEndian.Uint16(a[34:]) != crc16(a[:34]):
		return a, ErrChecksum
	case a[0]&tonTestnet != 0:
		return a, errTestnet
	}
	return a, nil
}

// decodeRawTON chooses the non-bounceable form, which also reaches a wallet that is not deployed yet.
func decodeRawTON(workchain, hash string) (a tonAddress, err error) {
	raw, err := hex.DecodeString(hash)
	if err != nil || len(raw) != 32 || workchain != "0" && workchain != "-1" {
		return a, errTONShape
	}
	a[0] = tonNonBounceable
	if workchain == "-1" {
		a[1] = 0xff
	}
	copy(a[2:], raw)
	binary.BigEndian.PutUint16(a[34:], crc16(a[:34]))
	return a, nil
}

// crc16 is CRC-16/XMODEM.
func crc16(data []byte) (crc uint16) {
	for _, b := range data {
		crc ^= uint16(b) << 8
		for range 8 {
			crc = crc<<1 ^ 0x1021*(crc>>15)
		}
	}
	return crc
}
