package secret

import (
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
)

const (
	// A file is searched in chunks, which overlap by more than a private key is long.
	chunkBytes   = 1 << 20
	overlapBytes = 32 << 10
	// sniffedBytes is how far git looks for the zero byte that makes a file binary.
	sniffedBytes = 8000
)

// Named reports whether a file's name says that it is of a kind that holds credentials.
func Named(name string) bool {
	name = strings.ToLower(name)
	extension := path.Ext(name)
	if slices.Contains([]string{".example", ".sample", ".template", ".dist", ".pub"}, extension) {
		return false
	}
	sshKeys := []string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}
	return IsEnvFile(name) || strings.Contains(name, ".tfstate.") ||
		slices.Contains([]string{".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx", ".tfstate"}, extension) ||
		slices.Contains([]string{".netrc", "_netrc", ".pgpass", ".pypirc", ".git-credentials", ".dockercfg", ".vault-token", "credentials.json"}, name) ||
		extension == "" && slices.ContainsFunc(sshKeys, func(key string) bool { return strings.HasPrefix(name, key) })
}

// IsEnvFile reports whether a name is that of one machine's variables, such as .env.local.
func IsEnvFile(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env")
}

// InFile names the rule that the first credential in a file meets, or is "" if
// there is none. The path is slash-separated. A binary file is not searched.
func InFile(path string, content io.ReaderAt, size int64) (string, error) {
	chunk := make([]byte, min(size, chunkBytes+overlapBytes))
	for at := int64(0); at < size; at += chunkBytes {
		n, err := content.ReadAt(chunk, at)
		if err != nil && !errors.Is(err, io.EOF) {
			return "", err
		}
		if at == 0 && isBinary(chunk[:n]) {
			break
		}
		if spans := merged(find(path, narrow(chunk[:n]))); len(spans) > 0 {
			return spans[0].Rule, nil
		}
	}
	return "", nil
}

// narrow drops the zero bytes. Credentials are ASCII, which is what UTF-16 becomes without them.
func narrow(content []byte) string { return strings.ReplaceAll(string(content), "\x00", "") }

// isBinary is false of UTF-16, in which zero bytes are common but come singly.
func isBinary(content []byte) bool {
	head := content[:min(len(content), sniffedBytes)]
	zeros := bytes.Count(head, []byte{0})
	hasMark := bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
	return zeros > 0 && !hasMark && (zeros < len(head)/3 || bytes.Contains(head, []byte{0, 0}))
}

// HasValueIn reports whether a file, binary or not, holds one of the known values.
func (k *Known) HasValueIn(content io.ReaderAt, size int64) (bool, error) {
	chunk := make([]byte, min(size, chunkBytes+overlapBytes))
	for at := int64(0); at < size; at += chunkBytes {
		n, err := content.ReadAt(chunk, at)
		if err != nil && !errors.Is(err, io.EOF) {
			return false, err
		}
		if len(k.valueSpans(narrow(chunk[:n]))) > 0 {
			return true, nil
		}
	}
	return false, nil
}
