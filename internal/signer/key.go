package signer

import (
	"crypto/ecdsa"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/ethereum/go-ethereum/accounts/keystore"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/text"
)

const (
	maxKeyFile = 64 << 10

	// A keystore names its own cost. These are four times go-ethereum's heaviest,
	// and keep a damaged file from taking all memory or hanging the start.
	maxScryptWork   = 4 * 8 * keystore.StandardScryptN
	maxPBKDF2Rounds = 10_000_000
	maxDerivedKey   = 64
)

var errNotKeystore = errors.New("HOOKLINE_KEYSTORE_FILE is not a go-ethereum keystore file")

func loadKey() (*ecdsa.PrivateKey, error) {
	hex, file := strings.TrimSpace(os.Getenv(envKey)), settings.Get("KEYSTORE_FILE")
	switch {
	case hex != "" && file != "":
		return nil, errors.New("set " + envKey + " or HOOKLINE_KEYSTORE_FILE, not both")
	case file != "":
		return loadKeystore()
	case hex == "":
		return nil, errors.New("there is no wallet: set " + envKey + ", or HOOKLINE_KEYSTORE_FILE and HOOKLINE_KEYSTORE_PASSWORD_FILE")
	}
	key, err := crypto.HexToECDSA(strings.TrimPrefix(strings.ToLower(hex), "0x"))
	if err != nil { // which may quote the key
		return nil, errors.New(envKey + " is not a private key: 64 hex digits, with or without 0x")
	}
	return key, nil
}

func loadKeystore() (*ecdsa.PrivateKey, error) {
	content, err := readSecret("KEYSTORE_FILE")
	if err != nil {
		return nil, err
	}
	passwords, err := readSecret("KEYSTORE_PASSWORD_FILE")
	if err != nil {
		return nil, err
	}
	password, _, _ := strings.Cut(string(passwords), "\n") // the first line, as for geth --password
	return decrypt(content, strings.TrimSuffix(password, "\r"))
}

// readSecret reads the file that a setting names. Its errors leave out the
// path, in case the secret itself was put there.
func readSecret(setting string) ([]byte, error) {
	path, err := settings.Path(setting)
	if err != nil {
		return nil, err
	}
	if path == "" {
		return nil, fmt.Errorf("a keystore needs HOOKLINE_%s", setting)
	}
	content, err := text.ReadFile(path, maxKeyFile)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("HOOKLINE_%s cannot be read: %w", setting, failed.Err)
	}
	if err != nil {
		return nil, fmt.Errorf("HOOKLINE_%s is not a text file of at most %d bytes", setting, maxKeyFile)
	}
	return content, nil
}

func decrypt(content []byte, password string) (key *ecdsa.PrivateKey, err error) {
	var file struct {
		Address string
		Crypto  struct {
			KDFParams struct{ N, R, P, C, DKLen float64 }
		}
	}
	if json.Unmarshal(content, &file) != nil {
		return nil, errNotKeystore
	}
	if cost := file.Crypto.KDFParams; cost.N*cost.R*cost.P > maxScryptWork || cost.C > maxPBKDF2Rounds || cost.DKLen > maxDerivedKey {
		return nil, errors.New("HOOKLINE_KEYSTORE_FILE asks for far more work to unlock than any wallet uses")
	}
	defer func() {
		if recover() != nil { // go-ethereum panics on a missing parameter
			key, err = nil, errNotKeystore
		}
	}()
	unlocked, err := keystore.DecryptKey(content, password)
	switch {
	case errors.Is(err, keystore.ErrDecrypt):
		return nil, errors.New("the first line of HOOKLINE_KEYSTORE_PASSWORD_FILE, spaces included, does not unlock the keystore")
	case err != nil:
		return nil, errNotKeystore
	case file.Address != "" && common.HexToAddress(file.Address) != unlocked.Address:
		// The file's checksum leaves out its IV, so damage there yields another key.
		return nil, errors.New("HOOKLINE_KEYSTORE_FILE is damaged: its key is not that of its address")
	}
	return unlocked.PrivateKey, nil
}
