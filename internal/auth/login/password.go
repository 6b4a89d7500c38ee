package login

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"slices"
	"strings"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

// These are OWASP's parameters for Argon2id. hashPrefix names them, in the PHC format.
const (
	hashPasses    = 2
	hashMemoryKiB = 19 << 10
	hashPrefix    = "$argon2id$v=19$m=19456,t=2,p=1$"
	saltBytes     = 16
	keyBytes      = 32
)

const (
	minPasswordLength   = 12
	minPasswordAlphabet = 5
)

// hashing lets two passwords be hashed at once, so that a flood of sign-ins has at most 38 MiB in use.
var hashing = make(chan struct{}, 2)

func hashPassword(ctx context.Context, password string) (string, error) {
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // It never fails.
	return hashWithSalt(ctx, password, salt)
}

// hashWithSalt normalizes the password, since two keyboards may encode "ç" differently.
func hashWithSalt(ctx context.Context, password string, salt []byte) (string, error) {
	select {
	case hashing <- struct{}{}:
		defer func() { <-hashing }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	key := argon2.IDKey(norm.NFKC.Bytes([]byte(password)), salt, hashPasses, hashMemoryKiB, 1, keyBytes)
	return hashPrefix + base64.RawStdEncoding.EncodeToString(salt) + "$" + base64.RawStdEncoding.EncodeToString(key), nil
}

// matchesPassword takes as long when there is no hash, so that the time does not say who has an account.
func matchesPassword(ctx context.Context, hash, password string) (bool, error) {
	encodedSalt, _, _ := strings.Cut(strings.TrimPrefix(hash, hashPrefix), "$")
	salt, _ := base64.RawStdEncoding.DecodeString(encodedSalt) // A damaged hash matches nothing.
	computed, err := hashWithSalt(ctx, password, salt)
	return err == nil && subtle.ConstantTimeCompare([]byte(computed), []byte(hash)) == 1, err
}

// A NewPassword is typed twice.
type NewPassword struct{ Password, Again string }

func (n NewPassword) check(email string) error {
	characters := []rune(norm.NFKC.String(n.Password))
	switch {
	case len(characters) < minPasswordLength:
		return errShortPassword
	case len(slices.Compact(slices.Sorted(slices.Values(characters)))) < minPasswordAlphabet, strings.EqualFold(n.Password, email):
		return errPlainPassword
	case n.Password != n.Again:
		return errPasswordsDiffer
	}
	return nil
}
