package cnab

import "strings"

// KeyType is the kind of a PIX key, by its forma de iniciação.
type KeyType string

// The kinds of key.
const (
	KeyPhone    KeyType = "01"
	KeyEmail    KeyType = "02"
	KeyDocument KeyType = "03"
	KeyRandom   KeyType = "04"
)

const maxKeyLength = 77

// ParsePixKey returns a key as the DICT spells it, and its type. It folds case
// and drops the punctuation of a document or a phone number, which must start
// with "+". It reports false for anything that is not a key.
func ParsePixKey(s string) (string, KeyType, bool) {
	s = strings.TrimSpace(s)
	switch {
	case strings.Contains(s, "@"):
		return strings.ToLower(s), KeyEmail, isEmail(s)
	case strings.HasPrefix(s, "+"):
		if !isDigits(s[1:]) {
			s = punctuation.Replace(s)
		}
		return s, KeyPhone, isPhone(s)
	case isUUID(s):
		return strings.ToLower(s), KeyRandom, true
	}
	id, ok := ParseTaxID(s)
	return id, KeyDocument, ok
}

// IsKeyOfAnother reports whether a key is a CPF or CNPJ that does not belong to
// the holder of taxID. Both are bare. Of any other key, only the DICT can tell.
func IsKeyOfAnother(key, taxID string) bool {
	return taxID != "" && !sameOwner(key, taxID) && (isCPF(key) || isCNPJ(key))
}

func isPhone(s string) bool {
	number := s[1:]
	if !isDigits(number) || number[0] == '0' {
		return false
	}
	if strings.HasPrefix(number, "55") {
		return len(number) == 12 || len(number) == 13
	}
	return len(number) >= 3 && len(number) <= 16
}

func isEmail(s string) bool {
	local, domain, _ := strings.Cut(s, "@")
	return len(s) <= maxKeyLength && isWord(local, ".!#$&'*+/=?^_`{|}~-") && isHost(domain)
}

func isHost(s string) bool {
	return isWord(s, ".-") && strings.Contains(s, ".") && !strings.Contains(s, "..") &&
		s[0] != '.' && s[len(s)-1] != '.'
}

// isWord reports whether s has only ASCII letters, digits and the given marks.
func isWord(s, marks string) bool {
	for i := range len(s) {
		if c := s[i]; c-'0' > 9 && (c|0x20)-'a' > 'z'-'a' && strings.IndexByte(marks, c) < 0 {
			return false
		}
	}
	return s != ""
}

func isUUID(s string) bool {
	if len(s) != 36 {
		return false
	}
	for i := range len(s) {
		c, wantHyphen := s[i], i == 8 || i == 13 || i == 18 || i == 23
		isHex := c-'0' <= 9 || (c|0x20)-'a' <= 'f'-'a'
		if wantHyphen && c != '-' || !wantHyphen && !isHex {
			return false
		}
	}
	return true
}

// ParseQRTarget reads what CNAB carries of a PIX QR code: the key of a static
// one, or the URL of a dynamic one, which is returned without its scheme.
func ParseQRTarget(s string) (string, bool) {
	if key, _, ok := ParsePixKey(s); ok {
		return key, true
	}
	url := strings.TrimPrefix(strings.TrimSpace(s), "https://")
	host, path, _ := strings.Cut(url, "/")
	return url, len(url) <= maxKeyLength && isHost(host) && isWord(path, "/-._~%?=&:+")
}

// IsTxID reports whether s can be a PIX transaction id.
func IsTxID(s string) bool { return len(s) <= 35 && (isWord(s, "") || s == "***") }
