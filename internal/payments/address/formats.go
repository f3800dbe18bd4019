package address

import (
	"bytes"
	"errors"
	"math/big"
	"slices"
	"strings"

	"github.com/btcsuite/btcd/btcutil/base58"
	"github.com/btcsuite/btcd/btcutil/bech32"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
)

// checkEVM follows EIP-55: only an address in mixed case carries a checksum.
func checkEVM(s string) (string, error) {
	if len(s) != 42 || !common.IsHexAddress(s) {
		return "", errors.New("it must be 0x and 40 hex digits")
	}
	usual, digits := common.HexToAddress(s).Hex(), s[2:]
	if digits != usual[2:] && digits != strings.ToLower(digits) && digits != strings.ToUpper(digits) {
		return "", ErrChecksum
	}
	return usual, nil
}

// checkSolana can only check the length: the format has no checksum.
func checkSolana(s string) (string, error) {
	if len(base58.Decode(s)) != 32 {
		return "", errors.New("it must be 32 bytes in base58")
	}
	return s, nil
}

func checkTron(s string) (string, error) { return checkBase58(s, []byte{0x41}) }

// checkBase58 accepts a version byte, a 20-byte hash and a checksum.
func checkBase58(s string, versions []byte) (string, error) {
	raw := base58.Decode(s)
	if len(raw) != 25 || !slices.Contains(versions, raw[0]) {
		return "", errors.New("it has the length or prefix of another chain or a testnet")
	}
	if _, _, err := base58.CheckDecode(s); err != nil {
		return "", ErrChecksum
	}
	return s, nil
}

// utxo describes Bitcoin or a fork of it. Litecoin's retired 0x05 version is left
// out, because such an address cannot be told from one of Bitcoin's.
type utxo struct {
	prefix   string // of its segwit addresses, if it has any
	versions []byte // of its base58 addresses
}

func (u utxo) check(s string) (string, error) {
	if u.prefix == "" || !strings.HasPrefix(strings.ToLower(s), u.prefix+"1") {
		return checkBase58(s, u.versions)
	}
	prefix, data, encoding, err := bech32.DecodeGeneric(s)
	if err != nil || prefix != u.prefix || len(data) == 0 {
		return "", ErrChecksum
	}
	program, err := bech32.ConvertBits(data[1:], 5, 8, false)
	segwit := data[0] == 0 && encoding == bech32.Version0 && (len(program) == 20 || len(program) == 32)
	taproot := data[0] == 1 && encoding == bech32.VersionM && len(program) == 32
	if err != nil || !segwit && !taproot {
		// Anyone can spend what is sent to a witness version that has no rules yet.
		return "", errors.New("it is neither a segwit nor a taproot address")
	}
	return strings.ToLower(s), nil
}

// checkMonero accepts standard, sub- and integrated addresses. Monero writes
// base58 in blocks of 11 characters for 8 bytes, and a last one of 7 for 5.
func checkMonero(s string) (string, error) {
	errShape := errors.New("it must be 95 or 106 base58 characters that start with 4 or 8")
	if len(s) != 95 && len(s) != 106 {
		return "", errShape
	}
	var raw []byte
	for block := range slices.Chunk([]byte(s), 11) {
		decoded, size := base58.Decode(string(block)), len(block)*8/11
		value := new(big.Int).SetBytes(decoded)
		if len(decoded) == 0 || value.BitLen() > 8*size {
			return "", errShape
		}
		raw = append(raw, value.FillBytes(make([]byte, size))...)
	}
	if !slices.Contains([]byte{18, 19, 42}, raw[0]) {
		return "", errShape
	}
	body, sum := raw[:len(raw)-4], raw[len(raw)-4:]
	if !bytes.HasPrefix(crypto.Keccak256(body), sum) {
		return "", ErrChecksum
	}
	return s, nil
}
