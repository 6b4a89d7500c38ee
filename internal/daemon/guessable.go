package daemon

import (
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const (
	// minSecretLength is the length of 16 bytes in base64 without padding, their shortest usual form.
	minSecretLength = 22
	// minVariety is well below the 20 of a random secret of that length, so chance does not fail one.
	minVariety = 14
)

var (
	unexpanded = regexp.MustCompile("\\s|\\$[({]|\\{\\{|^\\$\\w+$|^<.*>$|^`.*`$")
	phrase     = regexp.MustCompile(`^([a-z]+([-_.][a-z]+){2,}|[A-Z]+([-_.][A-Z]+){2,})$`)
	stockWords = regexp.MustCompile(`(?i)change.?me|placeholder|password|example|exemplo|remessa|secret|segredo|senha|token|admin|qwerty(uiop)?|asdfgh(jkl)?`)
)

// guessable says why a secret could be guessed, or returns nil. It catches the usual
// mistakes; no rule can prove that a secret is random. The error never quotes the secret.
func guessable(secret string) error {
	switch {
	case len(secret) < minSecretLength:
		return fmt.Errorf("it has fewer than %d characters", minSecretLength)
	case unexpanded.MatchString(secret):
		return errors.New("it looks like a command or a placeholder that was never filled in")
	case phrase.MatchString(secret) || variety(stockWords.ReplaceAllString(secret, "")) < minVariety:
		return errors.New("it is made of words, repetitions or sequences")
	}
	return nil
}

// variety counts the different shapes among a text's runs of three characters. A shape is the
// two steps from one character to the next, so "abc" and "123" count once, as does a repeated part.
func variety(text string) int {
	shapes := map[[2]byte]bool{}
	for i := 2; i < len(text); i++ {
		shapes[[2]byte{text[i-1] - text[i-2], text[i] - text[i-1]}] = true
	}
	return len(shapes)
}

// guessableKey is [guessable] for a key of any bytes, which may be a typed text.
func guessableKey(key []byte) error {
	if strings.ContainsFunc(string(key), func(r rune) bool { return r > '~' }) {
		return guessable(base64.StdEncoding.EncodeToString(key))
	}
	return guessable(strings.TrimSpace(string(key)))
}

// refuseGuessable records what [guessable] found, if the rail moves real money.
func (c *Config) refuseGuessable(name, which string, why error, command string) {
	if why != nil && c.needsSafeguards() && !c.sandbox() {
		c.fault(name, fmt.Sprintf("%s could be guessed, since %v: use what `%s` prints", which, why, command))
	}
}
