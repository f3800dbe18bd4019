package signer

import (
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ethereum/go-ethereum/accounts/keystore"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hookline/hookline/internal/testkit/servertest"
)

const password = " pass wörd "

var (
	testKey = crypto.ToECDSAUnsafe(crypto.Keccak256([]byte("signer test")))
	testHex = crypto.Keccak256Hash([]byte("signer test")).Hex()
)

func TestToolSchemas(t *testing.T) {
	servertest.CheckTools(t, "testdata/tools", new(Trader).Tools().Operations)
}

func TestAPreviewLastsTwoMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p previews
		p.add("early", big.NewInt(1))
		p.add("late", big.NewInt(2))
		time.Sleep(2 * time.Minute)
		minimum, ok := p.take("early")
		assert.True(t, ok)
		assert.Equal(t, big.NewInt(1), minimum)
		time.Sleep(time.Millisecond)
		_, ok = p.take("late")
		assert.False(t, ok)
	})
}

func keystoreJSON(t testing.TB) string {
	content, err := keystore.EncryptKey(&keystore.Key{Address: crypto.PubkeyToAddress(testKey.PublicKey), PrivateKey: testKey}, password, 2, 1)
	require.NoError(t, err)
	return string(content)
}

func useKeystore(t *testing.T, content, passwords string) {
	t.Setenv(envKey, "")
	for name, content := range map[string]string{"HOOKLINE_KEYSTORE_FILE": content, "HOOKLINE_KEYSTORE_PASSWORD_FILE": passwords} {
		path := filepath.Join(t.TempDir(), "secret")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		t.Setenv(name, path)
	}
}

func TestHexKeys(t *testing.T) {
	t.Setenv("HOOKLINE_KEYSTORE_FILE", "")
	for _, written := range []string{testHex, testHex[2:], " " + strings.ToUpper(testHex) + "\r\n"} {
		t.Setenv(envKey, written)
		key, err := loadKey()
		require.NoError(t, err)
		assert.True(t, testKey.Equal(key))
	}
	for _, written := range []string{testHex[:64], strings.Repeat("0", 64), strings.Repeat("f", 64)} {
		t.Setenv(envKey, written)
		_, err := loadKey()
		assert.ErrorContains(t, err, "is not a private key")
	}
}

func TestKeystoreAsEditorsSaveIt(t *testing.T) {
	utf16 := func(s string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
		require.NoError(t, err)
		return encoded
	}
	content := keystoreJSON(t)
	for _, files := range [][2]string{
		{content, password},
		{"\ufeff" + content + "\r\n", "\ufeff" + password + "\r\nanother account's\r\n"},
		{utf16(content), utf16(password + "\r\n")},
	} {
		useKeystore(t, files[0], files[1])
		key, err := loadKey()
		require.NoError(t, err)
		assert.True(t, testKey.Equal(key))
	}
}

func TestBadKeystores(t *testing.T) {
	content := keystoreJSON(t)
	for _, test := range []struct{ content, password, want string }{
		{content, "wrong", "does not unlock"},
		{content[:100], password, "not a go-ethereum keystore"},
		{regexp.MustCompile(`"iv":"\w+"`).ReplaceAllString(content, `"iv":"`+strings.Repeat("0", 32)+`"`), password, "is damaged"},
		{testHex, password, "not a go-ethereum keystore"},
		{strings.Replace(content, `"salt"`, `"pepper"`, 1), password, "not a go-ethereum keystore"},
		{strings.Replace(content, `"n":2`, `"n":1073741824`, 1), password, "far more work"},
		{strings.Repeat(" ", maxKeyFile+1), password, "at most 65536 bytes"},
	} {
		useKeystore(t, test.content, test.password)
		_, err := loadKey()
		assert.ErrorContains(t, err, test.want)
	}

	useKeystore(t, content, password)
	t.Setenv("HOOKLINE_KEYSTORE_PASSWORD_FILE", "hunter2")
	_, err := loadKey()
	require.ErrorIs(t, err, os.ErrNotExist)
	assert.NotContains(t, err.Error(), "hunter2")
}

func FuzzKeystore(f *testing.F) {
	f.Add(keystoreJSON(f))
	f.Add(`{"version": "1", "crypto": {"kdf": "pbkdf2", "kdfparams": {"c": 1, "dklen": 1, "prf": "hmac-sha256", "salt": ""}}}`)
	f.Fuzz(func(t *testing.T, content string) {
		key, err := decrypt([]byte(content), password)
		assert.NotEqual(t, key == nil, err == nil)
	})
}
